import { shortId } from "@tenure/contracts";
import type { Comparison, Difference, Flip, Summary } from "@tenure/evals/results";
import { type ComparisonLine, comparisonCaveats, comparisonLines, labelled } from "@tenure/reports/comparison";
import { grouped, NO_FIGURE, points } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import { go, Link, useAddress } from "../frame/address.tsx";
import { useQuery } from "../frame/api.ts";
import { dayAndTime, share } from "../parts/format.ts";
import { Answer, Badge, Card, type Tone } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { progressOf, showCases } from "./cases.tsx";
import { Whisker } from "./scores.tsx";

const MOST_FLIPS = 12;
const MOST_OFFERED_RUNS = 20;
const VERDICT_TONES: Record<Difference["verdict"] | "not ranked", Tone> = {
  "not ranked": "warn",
  better: "good",
  worse: "bad",
  inconclusive: "quiet",
};

/** `reach` is the difference at each end of the track, whose middle is no difference. */
function columnsFor(reach: number): Column<ComparisonLine>[] {
  const along = (difference: number): number => 0.5 + difference / (2 * reach);
  const plot = ({ difference, interval }: ComparisonLine): ReactNode => (
    <div className="track difference">
      {interval && <Whisker ends={[along(interval[0]), along(interval[1])]} />}
      {difference !== null && <i className="dot" style={{ left: share(along(difference)) }} />}
    </div>
  );
  return [
    { title: "Eval", cell: ({ label }) => <span className="cut">{label}</span> },
    { title: "Pairs", kind: "number", cell: ({ pairs }) => grouped(pairs) },
    { title: "Baseline", kind: "number", cell: ({ baseline }) => baseline },
    { title: "Candidate", kind: "number", cell: ({ candidate }) => candidate },
    { title: "Points", kind: "number", cell: ({ difference }) => <b>{points(difference)}</b> },
    { title: "Worse | better", kind: "wide", cell: plot },
    { title: "95% interval", kind: "number", cell: ({ interval }) => interval?.map(points).join(" to ") ?? NO_FIGURE },
    { title: "p", kind: "number", cell: ({ pValue }) => (pValue < 0.001 ? "<0.001" : pValue.toFixed(3)) },
    { title: "Verdict", cell: ({ verdict }) => <Badge tone={VERDICT_TONES[verdict]}>{verdict}</Badge> },
  ];
}

function Flips({ heading, flips }: { readonly heading: string; readonly flips: readonly Flip[] }): ReactNode {
  if (flips.length === 0) return undefined;
  return (
    <p className="flips">
      <b>
        {grouped(flips.length)} {heading}
      </b>
      {flips.slice(0, MOST_FLIPS).map(({ eval: name, sample, params }) => (
        <Link key={labelled(`${name}/${sample}`, params)} className="cut" {...showCases({ eval: name, sample })}>
          {labelled(`${name}/${sample}`, params)}
        </Link>
      ))}
      {flips.length > MOST_FLIPS && "…"}
    </p>
  );
}

function Pair({ comparison, reach }: { readonly comparison: Comparison; readonly reach: number }): ReactNode {
  const { baseline, candidate, flipped } = comparison;
  return (
    <div className="comparison">
      <p>
        <b>{candidate.target}</b> against <b>{baseline.target}</b>
        {baseline.run !== candidate.run && (
          <>
            {" "}
            of run <Link to={`/runs/${baseline.run}`}>{shortId(baseline.run)}</Link>
          </>
        )}
      </p>
      <Table columns={columnsFor(reach)} rows={comparisonLines(comparison)} keyOf={({ label }) => label} />
      {comparisonCaveats(comparison).map((text) => (
        <p key={text} className="quiet">
          {text}
        </p>
      ))}
      <Flips heading="down" flips={flipped.filter((flip) => flip.candidate < flip.baseline)} />
      <Flips heading="up" flips={flipped.filter((flip) => flip.candidate > flip.baseline)} />
    </div>
  );
}

function Pairs({ comparisons }: { readonly comparisons: readonly Comparison[] }): ReactNode {
  const lines = comparisons.flatMap(comparisonLines);
  const ends = lines.flatMap(({ interval, difference }) => interval ?? [difference ?? 0]);
  const reach = 1.05 * Math.max(0.01, ...ends.map(Math.abs));
  return comparisons.map((each) => <Pair key={each.candidate.target} comparison={each} reach={reach} />);
}

function BaselineChoice({ run, targets }: Summary): ReactNode {
  const { baseline = "" } = useAddress().params;
  const { answer: runs = [] } = useQuery("/api/runs", { limit: MOST_OFFERED_RUNS }, { onlyAfter: run });
  const options = new Map<string, string>([
    ...(targets.length > 1 ? targets.map(({ target }) => [`${run}:${target}`, `${target}, in this run`] as const) : []),
    ...runs
      .filter((other) => other.run !== run)
      .map((other) => [other.run, `${other.suite}, ${dayAndTime(other.startedAt)}`] as const),
  ]);
  if (!options.has(baseline) && baseline !== "") options.set(baseline, baseline);
  return (
    <select aria-label="Baseline" value={baseline} onChange={({ target }) => go({ baseline: target.value })}>
      <option value="">Choose a baseline…</option>
      {[...options].map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function Compare(summary: Summary): ReactNode {
  const { baseline } = useAddress().params;
  const options = { onlyAfter: progressOf(summary), isWanted: baseline !== undefined };
  const compared = useQuery("/api/compare", { baseline, candidate: summary.run }, options);
  return (
    <Card title="Comparison" tools={<BaselineChoice {...summary} />}>
      {baseline && <Answer to={compared}>{({ comparisons }) => <Pairs comparisons={comparisons} />}</Answer>}
    </Card>
  );
}
