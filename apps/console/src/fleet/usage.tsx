import { formatDuration, plural, printable } from "@tenure/contracts";
import { formatHours, type Hours, latestOf, type Share } from "@tenure/projections";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { OBSERVE_MS, useNow, useQuery, useShownTime } from "../frame/api.ts";
import { dayAndTime, iso, share } from "../parts/format.ts";
import { Answer, Card, Empty } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { JobLink } from "./jobs.tsx";

type Totals = Omit<Answers["/api/usage"], "position">;

/** The last is that of `tenure usage`. */
const PERIOD_DAYS = [1, 7, 30] as const;
const DAY_MS = 86_400_000;
const LARGEST_TASKS = 5;
const REFRESH_MS = 10_000;

const FIGURES = { Hours: "hours", Busy: "busyHours", Idle: "idleHours", Stranded: "strandedHours" } as const;

const hourColumns: Column<Hours>[] = Object.entries(FIGURES).map(([title, key]) => ({
  title,
  kind: "number",
  cell: (row) => formatHours(row[key]),
}));

/** Its length is the row's part of the largest. */
const barColumn = (rows: readonly Hours[]): Column<Hours> => ({
  title: "Held",
  kind: "wide",
  cell: (row) => (
    <div className="hours" style={{ width: share(row.hours / (rows[0]?.hours || 1)) }}>
      {(["busy", "idle", "stranded"] as const).map((state) => (
        <i key={state} className={state} style={{ width: share(row[`${state}Hours`] / (row.hours || 1)) }} />
      ))}
    </div>
  ),
});

const userColumn: Column<{ readonly user: string }> = { title: "User", cell: ({ user }) => printable(user) };

const taskColumn: Column<Totals["tasks"][number]> = {
  title: "Largest tasks",
  kind: "wide",
  cell: ({ task, name }) => (task ? <JobLink id={task} title={name} /> : "claims with no task"),
};

function Tables({ from, to, total, users, tasks }: Totals): ReactNode {
  if (total.claims === 0) return <Empty title="No claim held units in this period" />;
  return (
    <>
      <Table<Totals["users"][number]>
        columns={[userColumn, barColumn(users), ...hourColumns]}
        rows={users}
        keyOf={({ user }) => user}
      />
      <Table<Totals["tasks"][number]>
        columns={[taskColumn, userColumn, ...hourColumns]}
        rows={tasks}
        keyOf={({ task, user }) => task + user}
      />
      <p className="note">
        From {dayAndTime(from)} to {dayAndTime(to)}, {plural(total.claims, "claim")} held units for{" "}
        {formatHours(total.hours)} hours in all.
        {total.uncertainHours >= 0.005 &&
          ` Up to ${formatHours(total.uncertainHours)} stranded hours may have been work.`}
      </p>
    </>
  );
}

/** Where the hours went, as `tenure usage` gives it. `outline` is absent until the timeline is on show. */
export function Usage({ outline }: { readonly outline: string | undefined }): ReactNode {
  const { at, days: asked } = useAddress().params;
  const [now, shown] = [useNow(), useShownTime()];
  const days = PERIOD_DAYS.find((each) => String(each) === asked);
  const since = days && (at === undefined ? `${days}d` : iso(shown - days * DAY_MS));
  const options = { onlyAfter: `${Math.floor(now / REFRESH_MS)} ${outline}`, isWanted: outline !== undefined };
  const usage = useQuery("/api/usage", { since, limit: LARGEST_TASKS }, options);
  const choice = (
    <nav className="segments" aria-label="Length of the period">
      {PERIOD_DAYS.map((each) => (
        <Link key={each} set={{ days: each === 30 ? undefined : each }} aria-current={each === (days ?? 30)}>
          {plural(each, "day")}
        </Link>
      ))}
    </nav>
  );
  return (
    <Card title="Usage" tools={choice}>
      <Answer to={usage}>{(answer) => <Tables {...latestOf<Totals>(answer)} />}</Answer>
    </Card>
  );
}

const percent = (part: number): string => `${Math.round(100 * part)}%`;

const limit = (value: number | null, format: (value: number) => string = String): ReactNode =>
  value === null ? <span className="quiet">none</span> : format(value);

const STANDING: Record<string, (share: Share) => ReactNode> = {
  Share: ({ share }) => percent(share),
  Used: ({ used, share }) => <span className={used > share ? "warn" : undefined}>{percent(used)}</span>,
  Holds: ({ held, heldPreemptibly }) => (heldPreemptibly > 0 ? `${held} + ${heldPreemptibly}` : held),
  "Max units": ({ maxUnits }) => limit(maxUnits),
  "Max time": ({ maxTimeMs }) => limit(maxTimeMs, formatDuration),
  "Max priority": ({ maxPriority }) => limit(maxPriority),
};

const SHARE_COLUMNS: readonly Column<Share>[] = [
  userColumn,
  ...Object.entries(STANDING).map(([title, cell]): Column<Share> => ({ title, cell, kind: "number" })),
];

/** Where each user stands under the store's rules, as `tenure policy` gives it. */
export function Shares(): ReactNode {
  const policy = useQuery("/api/policy", {}, { everyMs: 5 * OBSERVE_MS });
  return (
    <Card title="Shares and limits">
      <Answer to={policy}>
        {(answer) => (
          <>
            <Table columns={SHARE_COLUMNS} rows={latestOf(answer).shares} keyOf={({ user }) => user} />
            <p className="note">
              {answer.everyone["fair-share"]
                ? "Fair share is on: users who have used less of their share go first."
                : "Fair share is off, so use does not change the queue's order."}{" "}
              Older use counts for less. Units after a + are pre-emptible, and count towards no share or limit.
            </p>
          </>
        )}
      </Answer>
    </Card>
  );
}
