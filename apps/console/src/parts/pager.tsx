import { grouped } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { Empty } from "./parts.tsx";

export const PAGE_ROWS = 50;

/** A change of filter goes back to this. */
export const FIRST_PAGE = { offset: undefined } as const;

export const useOffset = (): number => Math.max(0, Number.parseInt(useAddress().params.offset ?? "", 10) || 0);

/** A later page can be empty when the list is not, as after a move to an earlier time. */
export const NoRows: typeof Empty = (props) =>
  useOffset() > 0 ? <Empty title="There are no more" /> : <Empty {...props} />;

interface PagerProps {
  /** A view may ask for one row more than fits, which shows whether there is another page. */
  readonly rows: number;
  readonly size?: number;
  readonly total?: number | undefined;
  readonly hasNext?: boolean;
  /** The id of the element at the top of a page. */
  readonly top?: string;
}

export function Pager({ rows, size = PAGE_ROWS, total, hasNext = rows > size, top }: PagerProps): ReactNode {
  const offset = useOffset();
  if (offset === 0 && !hasNext) return undefined;
  const end = offset + Math.min(rows, size);
  const turn = (label: string, to: number): ReactNode => (
    <Link className="button" set={{ offset: Math.max(0, to) || undefined }} {...(top && { reveal: top })}>
      {label}
    </Link>
  );
  return (
    <footer>
      {rows > 0 && (
        <small>
          {grouped(offset + 1)} to {grouped(end)}
          {total !== undefined && ` of ${grouped(total)}`}
        </small>
      )}
      {offset > size && turn("First", 0)}
      {offset > 0 && turn("Previous", offset - size)}
      {hasNext && turn("Next", end)}
      {total !== undefined && total > end + size && turn("Last", size * Math.floor((total - 1) / size))}
    </footer>
  );
}
