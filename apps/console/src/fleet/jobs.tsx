import { ERASED, printable } from "@tenure/contracts";
import { grouped } from "@tenure/reports/wording";
import { type ReactNode, useState } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { useShownTime } from "../frame/api.ts";
import { calendarDay, clockTime, dayAndTime } from "../parts/format.ts";
import { Erased } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { timeBetween } from "./wording.ts";

// What the lists of holders and of waiters share.

const ROWS_AT_ONCE = 50;

interface Job {
  /** Of the claim or the task. */
  readonly id: string;
  readonly user: string;
}

/** Leads to the story of a claim or a task. */
export const JobLink = ({ id, title }: { readonly id: string; readonly title: string }): ReactNode => (
  <Link className="row-link cut" set={{ why: id }} title={title}>
    {title.startsWith(ERASED) ? <Erased /> : printable(title)}
  </Link>
);

export const Age = ({ since }: { readonly since: string }): ReactNode => (
  <time title={`Since ${dayAndTime(since)}`}>{timeBetween(Date.parse(since), useShownTime())}</time>
);

/** A time that lies ahead, or `due` once it has come. */
export function Ahead({ time, due }: { readonly time: string; readonly due: string }): ReactNode {
  const now = useShownTime();
  if (Date.parse(time) <= now) return due;
  return (
    <>
      in {timeBetween(now, Date.parse(time))}
      <small className="under">{calendarDay(time) === calendarDay(now) ? clockTime(time) : dayAndTime(time)}</small>
    </>
  );
}

/** Each user's total, the largest first. A click narrows the holders and the queue to that user, or widens them again. */
export function UserTotals<Row extends Job>({
  label,
  rows,
  sizeOf,
}: {
  readonly label: string;
  readonly rows: readonly Row[];
  sizeOf(row: Row): number;
}): ReactNode {
  const chosen = useAddress().params.user;
  const totals = new Map<string, number>(chosen === undefined ? [] : [[chosen, 0]]);
  for (const row of rows) totals.set(row.user, (totals.get(row.user) ?? 0) + sizeOf(row));
  if (totals.size === 0) return undefined;
  return (
    <nav className="by-user" aria-label={label}>
      {[...totals]
        .sort(([, a], [, b]) => b - a)
        .map(([user, total]) => (
          <Link key={user} set={{ user: user === chosen ? undefined : user }} aria-current={user === chosen}>
            {printable(user)} <b>{grouped(total)}</b>
          </Link>
        ))}
    </nav>
  );
}

/** The rows of the user in the address, or everyone's. It scrolls within its card, however long it is. */
export function JobTable<Row extends Job>({
  columns,
  rows,
}: {
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
}): ReactNode {
  const { user, why } = useAddress().params;
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const wanted = rows.filter((row) => row.user === (user ?? row.user));
  return (
    <div className="jobs">
      <Table columns={columns} rows={wanted.slice(0, most)} keyOf={({ id }) => id} chosen={why} />
      {wanted.length > most && (
        <footer>
          <small>
            {grouped(most)} of {grouped(wanted.length)}
          </small>
          <button type="button" onClick={() => setMost(4 * most)}>
            Show more
          </button>
        </footer>
      )}
    </div>
  );
}
