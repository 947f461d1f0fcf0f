import { categoryOf, idOf, plural, shortId } from "@tenure/contracts";
import type { Alteration } from "@tenure/projections";
import { type ReactNode, useContext } from "react";
import { Link } from "../frame/address.tsx";
import { HeadContext } from "../frame/api.ts";
import { useDoubts } from "../frame/doubts.ts";
import { Notice } from "../parts/parts.tsx";

const MOST_NAMED = 3;

/** Ids that Tenure made are long, and names that people chose are not. */
export const shortStream = (stream: string): string =>
  /^[\da-f-]{36}$/.test(idOf(stream)) ? `${categoryOf(stream)}-${shortId(idOf(stream))}` : stream;

export const ShowRecord = ({ position }: { readonly position: string }): ReactNode => (
  <Link className="button" to="/log" set={{ at: undefined, before: Number(position) + 1, event: position }}>
    Show it
  </Link>
);

function describe({ position, stream, type, message, invalidates }: Alteration): string {
  const effect = invalidates > 0 ? ` That invalidates ${plural(invalidates, "other record")}.` : "";
  return `Position ${position}, ${type} in ${shortStream(stream)}: ${message}${effect}`;
}

interface AlterationsProps {
  readonly lead: string;
  readonly altered: readonly Alteration[];
}

export function Alterations({ lead, altered }: AlterationsProps): ReactNode {
  const more = altered.length > MOST_NAMED ? ["There are more: `tenure audit verify` lists them."] : [];
  return (
    <Notice tone="bad" text={[lead, ...altered.slice(0, MOST_NAMED).map(describe), ...more].join(" ")}>
      {altered[0] && <ShowRecord position={altered[0].position} />}
    </Notice>
  );
}

/** Stands above any view of which an answer rests on an altered record. */
export function AlteredNotice(): ReactNode {
  const positions = new Set(useDoubts().flatMap(({ altered }) => altered));
  const known = useContext(HeadContext)?.altered ?? [];
  if (positions.size === 0) return undefined;
  return (
    <Alterations
      lead="This view rests on an altered record, so it may be wrong or incomplete."
      altered={known.filter(({ position }) => positions.has(position))}
    />
  );
}
