import { shortId } from "@tenure/contracts";
import { dollars, grouped, NO_FIGURE, percent } from "@tenure/reports/wording";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { Link } from "../frame/address.tsx";
import { OBSERVE_MS, useQuery } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { PAGE_ROWS, Pager, useOffset } from "../parts/pager.tsx";
import { Answer, Card, Empty, Heading } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Progress, passRateOf, RunBadge } from "./progress.tsx";

const COLUMNS: readonly Column<Answers["/api/runs"][number]>[] = [
  {
    title: "Run",
    cell: ({ run }) => (
      <Link className="row-link" to={`/runs/${run}`}>
        <code>{shortId(run)}</code>
      </Link>
    ),
  },
  { title: "Suite", cell: ({ suite }) => <b className="cut">{suite}</b> },
  { title: "Status", cell: RunBadge },
  { title: "Progress", cell: Progress },
  {
    title: "Cases",
    kind: "number",
    cell: ({ totals: { cases, pending } }) =>
      `${pending > 0 ? `${grouped(cases - pending)} of ` : ""}${grouped(cases)}`,
  },
  { title: "Pass rate", kind: "number", cell: ({ totals }) => percent(passRateOf(totals)) },
  { title: "Spent", kind: "number", cell: ({ spentUsd }) => (spentUsd > 0 ? dollars(spentUsd) : NO_FIGURE) },
  { title: "Targets", kind: "wide", cell: ({ targets }) => <span className="quiet">{targets.join(", ")}</span> },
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
                <Empty title="No runs yet" advice="Start one with `tenure eval SUITE`." />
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
