import { shortId } from "@tenure/contracts";
import { formatParams, type Summary } from "@tenure/evals/results";
import { titleOf } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { useQuery } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { FIRST_PAGE, Pager, useOffset } from "../parts/pager.tsx";
import { Answer, Card, TextFilter } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { showComparison } from "./links.ts";
import { type Listing, Rate } from "./progress.tsx";

const PAGE_RUNS = 10;

type Offered = Pick<Listing, "run" | "suite" | "byTarget"> &
  Pick<Summary, "startedAt"> & { readonly stoppedEarly?: unknown };

const offerOf = (summary: Summary): Offered => ({ ...summary, suite: titleOf(summary), byTarget: summary.targets });

const Offer = ({ baseline, children }: { readonly baseline: string; readonly children: ReactNode }): ReactNode => (
  <Link className="button" {...showComparison(baseline)}>
    {children}
  </Link>
);

const targetsOf = (offered: Offered): ReactNode =>
  offered.byTarget.map((counts) => (
    <Offer key={counts.target} baseline={`${offered.run}:${counts.target}`}>
      {counts.target} <Rate counts={counts} run={offered} />
    </Offer>
  ));

function OtherRuns({ runs, candidate }: { readonly runs: readonly Offered[]; readonly candidate: Summary }): ReactNode {
  const names = new Set(candidate.targets.map(({ target }) => target));
  const columns: Column<Offered>[] = [
    { title: "Run", cell: ({ run }) => <code>{shortId(run)}</code> },
    { title: "Suite", cell: ({ suite }) => <b className="whole-name">{suite}</b> },
    {
      title: "Baseline",
      cell: (offered) => (
        <div className="offers">
          {targetsOf(offered)}
          {offered.byTarget.filter(({ target }) => names.has(target)).length > 1 && (
            <Offer baseline={offered.run}>Each target of the same name</Offer>
          )}
        </div>
      ),
    },
    { title: "Started", kind: "number", cell: ({ startedAt }) => startedAt && dayAndTime(startedAt) },
  ];
  const others = runs.filter(({ run }) => run !== candidate.run);
  if (others.length === 0) return <p className="empty">There is no other run here.</p>;
  return <Table columns={columns} rows={others} keyOf={({ run }) => run} />;
}

/** `shots=5`, for each value of each axis that has several. */
function axisValuesOf({ results }: Summary): string[] {
  const all = results.flatMap(({ params }) => Object.entries(params));
  const varied = all.filter(([axis, value]) => all.some((other) => other[0] === axis && other[1] !== value));
  return [...new Set(varied.map(([axis, value]) => formatParams({ [axis]: value })))];
}

/** Every target of every run, to choose from. */
export function Baselines(summary: Summary): ReactNode {
  const id = useAddress().params.find?.trim();
  const runs = useQuery("/api/runs", { offset: useOffset(), limit: PAGE_RUNS + 1 }, { isWanted: !id });
  const found = useQuery("/api/runs/{id}", { id }, { isWanted: !!id });
  const values = axisValuesOf(summary);
  return (
    <>
      {(summary.targets.length > 1 || values.length > 0) && (
        <Card title="A baseline from this run">
          <div className="padded offers">
            {summary.targets.length > 1 && targetsOf(offerOf(summary))}
            {values.map((value) => (
              <Offer key={value} baseline={`${summary.run}:${value}`}>
                {value}
              </Offer>
            ))}
          </div>
        </Card>
      )}
      <Card
        title="A baseline from another run"
        tools={<TextFilter name="find" label="A run's id" resets={FIRST_PAGE} />}
      >
        {id ? (
          <Answer to={found}>{(other) => <OtherRuns runs={[offerOf(other)]} candidate={summary} />}</Answer>
        ) : (
          <Answer to={runs}>
            {(page) => (
              <>
                <OtherRuns runs={page.slice(0, PAGE_RUNS)} candidate={summary} />
                <Pager rows={page.length} size={PAGE_RUNS} />
              </>
            )}
          </Answer>
        )}
      </Card>
    </>
  );
}
