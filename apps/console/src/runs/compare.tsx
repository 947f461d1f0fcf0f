import { shortId } from "@tenure/contracts";
import type { Comparison, Summary } from "@tenure/evals/results";
import { type ComparisonLine, comparisonCaveats, comparisonLines } from "@tenure/reports/comparison";
import { NOT_RANKED } from "@tenure/reports/standing";
import { grouped, NO_FIGURE, points } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { useQuery } from "../frame/api.ts";
import { share } from "../parts/format.ts";
import { FIRST_PAGE } from "../parts/pager.tsx";
import { Answer, Badge, Card, ChoiceFilter, type Tone } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Baselines } from "./baselines.tsx";
import { Changes, nameOf, useChanges } from "./changes.tsx";
import { showComparison } from "./links.ts";
import { Whisker } from "./scores.tsx";

const VERDICT_TONES: Record<ComparisonLine["verdict"], Tone> = {
  better: "good",
  worse: "bad",
  inconclusive: "quiet",
  [NOT_RANKED]: "warn",
};

/** `reach` is the difference at each end of the track, whose middle is no difference. */
function columnsFor(reach: number): Column<ComparisonLine>[] {
  const along = (difference: number): number => 0.5 + difference / (2 * reach);
  const plot = ({ difference, interval, verdict }: ComparisonLine): ReactNode =>
    verdict !== NOT_RANKED && (
      <div className="track difference">
        {interval && <Whisker ends={[along(interval[0]), along(interval[1])]} />}
        {difference !== null && <i className="dot" style={{ left: share(along(difference)) }} />}
      </div>
    );
  return [
    { title: "Eval", cell: ({ label }) => <span className="whole-name">{label}</span> },
    { title: "Verdict", cell: ({ verdict }) => <Badge tone={VERDICT_TONES[verdict]}>{verdict}</Badge> },
    { title: "Pairs", kind: "number", cell: ({ pairs }) => grouped(pairs) },
    { title: "Baseline", kind: "number", cell: ({ baseline }) => baseline },
    { title: "Candidate", kind: "number", cell: ({ candidate }) => candidate },
    { title: "Points", kind: "number", cell: ({ difference }) => <b>{points(difference)}</b> },
    { title: "Worse | better", kind: "wide", cell: plot },
    { title: "95% interval", kind: "number", cell: ({ interval }) => interval?.map(points).join(" to ") ?? NO_FIGURE },
    { title: "p", kind: "number", cell: ({ pValue }) => (pValue < 0.001 ? "<0.001" : pValue.toFixed(3)) },
    { title: "Up", kind: "number", cell: ({ improved }) => grouped(improved) },
    { title: "Down", kind: "number", cell: ({ regressed }) => grouped(regressed) },
  ];
}

interface PairProps {
  readonly comparison: Comparison;
  readonly reach: number;
  /** Its place among the comparisons, if its samples are not the ones on show. */
  readonly pair: number | undefined;
}

function Pair({ comparison, reach, pair }: PairProps): ReactNode {
  const { baseline, candidate, pairs } = comparison;
  return (
    <div className="comparison">
      <p>
        <b>{nameOf(candidate)}</b> against <b>{nameOf(baseline)}</b>
        {baseline.run !== candidate.run && (
          <>
            {" "}
            of run <Link to={`/runs/${baseline.run}`}>{shortId(baseline.run)}</Link>
          </>
        )}
        {pair !== undefined && pairs > 0 && (
          <Link className="aside" set={{ ...FIRST_PAGE, pair }} reveal="changes">
            Show what changed
          </Link>
        )}
      </p>
      {pairs > 0 ? (
        <Table columns={columnsFor(reach)} rows={comparisonLines(comparison)} keyOf={({ label }) => label} />
      ) : (
        <p className="warn">They have no scored sample in common.</p>
      )}
      {comparisonCaveats(comparison).map((text) => (
        <p key={text} className="quiet">
          {text}
        </p>
      ))}
    </div>
  );
}

function Pairs({
  comparisons,
  shown,
}: {
  readonly comparisons: readonly Comparison[];
  readonly shown: number;
}): ReactNode {
  const lines = comparisons.flatMap(comparisonLines).filter(({ verdict }) => verdict !== NOT_RANKED);
  const ends = lines.flatMap(({ interval, difference }) => interval ?? [difference ?? 0]);
  const reach = 1.05 * Math.max(0.01, ...ends.map(Math.abs));
  return comparisons.map((each, index) => (
    <Pair key={nameOf(each.candidate)} comparison={each} reach={reach} pair={index === shown ? undefined : index} />
  ));
}

function Compared({ summary, baseline }: { readonly summary: Summary; readonly baseline: string }): ReactNode {
  const { params } = useAddress();
  const pair = Number(params.pair) || 0;
  const sides = { baseline, candidate: params.candidate ? `${summary.run}:${params.candidate}` : summary.run };
  // Either run may still be going, so both questions follow the log.
  const compared = useQuery("/api/compare", { ...sides, flips: 0 });
  const changes = useChanges({ ...sides, pair });
  const shown = compared.answer?.comparisons[pair];
  const targets = summary.targets.map(({ target }) => target);
  const tools = (
    <>
      {targets.length > 1 && (
        <ChoiceFilter
          name="candidate"
          label="Candidate"
          choices={targets}
          resets={{ ...FIRST_PAGE, pair: undefined }}
        />
      )}
      <Link className="button" {...showComparison(undefined)}>
        Change the baseline
      </Link>
    </>
  );
  return (
    <>
      <Card title="Comparison" tools={tools}>
        <Answer to={compared}>{({ comparisons }) => <Pairs comparisons={comparisons} shown={pair} />}</Answer>
      </Card>
      {shown && shown.pairs > 0 && <Changes page={changes} baseline={shown.baseline} candidate={shown.candidate} />}
    </>
  );
}

export function Compare(summary: Summary): ReactNode {
  const { baseline } = useAddress().params;
  return baseline ? <Compared summary={summary} baseline={baseline} /> : <Baselines {...summary} />;
}
