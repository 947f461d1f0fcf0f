import { grouped } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";

export const PAGE_ROWS = 50;

/** A change of filter goes back to this. */
export const FIRST_PAGE = { offset: undefined } as const;

export const useOffset = (): number => Math.max(0, Number.parseInt(useAddress().params.offset ?? "", 10) || 0);

/** A view asks for one row more than fits, which shows whether there is another page. */
export function Pager({ rows }: { readonly rows: number }): ReactNode {
  const offset = useOffset();
  if (offset === 0 && rows <= PAGE_ROWS) return undefined;
  return (
    <footer>
      {rows > 0 && (
        <small>
          {grouped(offset + 1)} to {grouped(offset + Math.min(rows, PAGE_ROWS))}
        </small>
      )}
      {offset > 0 && (
        <Link className="button" set={{ offset: Math.max(0, offset - PAGE_ROWS) || undefined }}>
          Previous
        </Link>
      )}
      {rows > PAGE_ROWS && (
        <Link className="button" set={{ offset: offset + PAGE_ROWS }}>
          Next
        </Link>
      )}
    </footer>
  );
}
