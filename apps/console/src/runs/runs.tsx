import { shortId } from "@tenure/contracts";
import { dollars, NO_FIGURE } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import { Link } from "../frame/address.tsx";
import { OBSERVE_MS, useQuery } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { NoRows, PAGE_ROWS, Pager, useOffset } from "../parts/pager.tsx";
import { Answer, Card, Erased, Heading } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { doneText, type Listing, Progress, Rate, RunBadge } from "./progress.tsx";

const MOST_TARGETS = 4;

function TargetRates({ run }: { readonly run: Listing }): ReactNode {
  const { byTarget } = run;
  return (
    <ul>
      {byTarget.slice(0, MOST_TARGETS).map((counts) => (
        <li key={counts.target} className="whole-name">
          {counts.target} <Rate counts={counts} run={run} />
        </li>
      ))}
      {byTarget.length > MOST_TARGETS && <li className="quiet">and {byTarget.length - MOST_TARGETS} more</li>}
    </ul>
  );
}

const COLUMNS: readonly Column<Listing>[] = [
  {
    title: "Run",
    cell: ({ run, suite, erased, status, observed }) => (
      <>
        {erased ? <Erased /> : <b className="whole-name">{suite}</b>}{" "}
        <Link className="row-link" to={`/runs/${run}`}>
          <code>{shortId(run)}</code>
        </Link>{" "}
        <RunBadge status={status} observed={observed} />
      </>
    ),
  },
  { title: "Pass rates", cell: (run) => <TargetRates run={run} /> },
  { title: "Progress", cell: Progress },
  { title: "Done", kind: "number", cell: doneText },
  { title: "Spent", kind: "number", cell: ({ spentUsd }) => (spentUsd > 0 ? dollars(spentUsd) : NO_FIGURE) },
  { title: "User", cell: ({ user }) => user },
  { title: "Started", kind: "number", cell: ({ startedAt }) => dayAndTime(startedAt) },
];

export function RunsView(): ReactNode {
  const runs = useQuery("/api/runs", { offset: useOffset(), limit: PAGE_ROWS + 1 }, { everyMs: OBSERVE_MS });
  return (
    <>
      <Heading title="Runs" />
      <Card title="Latest first">
        <Answer to={runs}>
          {(rows) => (
            <>
              {rows.length === 0 ? (
                <NoRows title="No runs yet" advice="Start one with `tenure eval SUITE`." />
              ) : (
                <Table columns={COLUMNS} rows={rows.slice(0, PAGE_ROWS)} keyOf={({ run }) => run} />
              )}
              <Pager rows={rows.length} />
            </>
          )}
        </Answer>
      </Card>
    </>
  );
}
