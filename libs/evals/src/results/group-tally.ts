import {
  averagesOf,
  type Distribution,
  meanScoreInterval,
  measure,
  NO_SCORES,
  newDistribution,
  passAtK,
  passRateInterval,
  type ScoreSums,
  withSample,
} from "../statistics/index.ts";
import type { EvalLabels, Fields } from "../suite/index.ts";
import { entryOf } from "./grouping.ts";
import { type Clusters, clustersWith, countSample, groupResults } from "./groups.ts";
import { addMetrics, type MetricSums, ratiosOf } from "./metrics.ts";
import type { CaseRow } from "./row.ts";
import { passRateOf } from "./standing.ts";
import type { Interval, Result, Totals } from "./summary.ts";

/** One eval on one target at one value of each axis, as planned. */
export interface PlannedGroup {
  readonly eval: string;
  readonly target: string;
  readonly params: Fields;
  /** Samples times trials. */
  readonly cases: number;
  readonly trials: number;
  readonly labels?: EvalLabels;
}

/** All that a tally reads of a case. */
export type CountedCase = Pick<CaseRow, "eval" | "sample" | "target" | "params" | "outcome"> &
  Pick<CaseRow, "usage" | "costUsd" | "judgeCostUsd" | "latencyMs" | "cutOff" | "refused" | "reusedFrom"> &
  Partial<Pick<CaseRow, "aggregate" | "error" | "scores" | "group">>;

type Trials = { settled: number; scored: number; passed: number; score: number; group: string | undefined };

/** The sums behind one line of a summary. */
export interface GroupTally {
  readonly plan: PlannedGroup;
  readonly totals: Totals;
  readonly latencies: Distribution;
  readonly metrics: MetricSums;
  unanswered: number;
  /** A sample is remembered only until its last trial has settled. */
  readonly open: Map<string, Trials>;
  readonly closed: Clusters;
  readonly closedByGroup: Map<string, Clusters>;
  closedScores: ScoreSums;
  isGraded: boolean;
}

const noTotals = (): Totals => ({
  ...{ cases: 0, passed: 0, failed: 0, errored: 0, skipped: 0, pending: 0 },
  ...{ cutOff: 0, refused: 0, reused: 0, inputTokens: 0, outputTokens: 0, costUsd: 0 },
});

export const newGroupTally = (plan: PlannedGroup): GroupTally => ({
  ...{ plan, totals: noTotals(), latencies: newDistribution(), metrics: new Map(), unanswered: 0 },
  ...{ open: new Map(), closed: new Map(), closedByGroup: new Map(), closedScores: NO_SCORES, isGraded: false },
});

/** Sums of fractions differ in their last digits with the order of the cases; a report must not. */
const steady = (sum: number): number => Number(sum.toPrecision(10));

export function sumTotals(parts: readonly Totals[]): Totals {
  const sum = noTotals();
  for (const name of Object.keys(sum) as (keyof Totals)[]) for (const part of parts) sum[name] += part[name];
  return { ...sum, costUsd: steady(Math.max(0, sum.costUsd)) };
}

const reportedK = (trials: number): number[] =>
  [...new Set([1, 2, 3, 4, 5, 10, 20, 50, 100, trials])].filter((k) => k <= trials);

function countTrial(tally: GroupTally, row: CountedCase): void {
  const { group } = row;
  const trials = entryOf(tally.open, row.sample, () => ({ settled: 0, scored: 0, passed: 0, score: 0, group }));
  trials.settled += 1;
  if (row.outcome !== "skipped") {
    const point = row.outcome === "passed" ? 1 : 0;
    for (const { metrics } of row.scores ?? []) addMetrics(tally.metrics, metrics);
    if (row.outcome === "failed" && row.scores?.length === 0) tally.unanswered += 1;
    trials.scored += 1;
    trials.passed += point;
    trials.score += row.aggregate ?? point;
    tally.isGraded ||= (row.aggregate ?? point) !== point;
  }
  if (trials.settled < tally.plan.trials) return;
  tally.open.delete(row.sample);
  countSample(tally.closed, trials);
  if (trials.group !== undefined)
    countSample(
      entryOf(tally.closedByGroup, trials.group, () => new Map()),
      trials,
    );
  tally.closedScores = withSample(tally.closedScores, trials.scored, trials.score);
}

export function countInGroup(tally: GroupTally, row: CountedCase, times: number): void {
  const { totals } = tally;
  totals.cases += times;
  totals[row.outcome] += times;
  if (row.cutOff) totals.cutOff += times;
  if (row.refused) totals.refused += times;
  if (row.reusedFrom) totals.reused += times;
  totals.inputTokens += times * (row.usage?.inputTokens ?? 0);
  totals.outputTokens += times * (row.usage?.outputTokens ?? 0);
  totals.costUsd += times * ((row.costUsd ?? 0) + (row.judgeCostUsd ?? 0));
  if (row.latencyMs !== undefined) measure(tally.latencies, row.latencyMs, times);
  if (row.outcome !== "errored") countTrial(tally, row);
}

function scoresOf(tally: GroupTally, ofPassRate: Interval): Pick<Result, "meanScore" | "scoreInterval" | "graded"> {
  let sums = tally.closedScores;
  for (const { scored, score } of tally.open.values()) sums = withSample(sums, scored, score);
  const meanScore = steady(sums.score / sums.scored);
  if (!tally.isGraded) return { meanScore, scoreInterval: ofPassRate };
  const [low, high] = meanScoreInterval(sums);
  return { meanScore, scoreInterval: [steady(low), steady(high)], graded: true };
}

/** `rest` is what the cases that have not settled count as. */
export function resultOf(tally: GroupTally, rest: "pending" | "skipped"): Result {
  const { cases, trials, eval: name, target, params, labels = {} } = tally.plan;
  const unsettled = Math.max(0, cases - tally.totals.cases);
  const totals = sumTotals([tally.totals, { ...noTotals(), cases: unsettled, [rest]: unsettled }]);
  const clusters = clustersWith(tally.closed, tally.open.values());
  const chances = reportedK(trials).map((k) => [k, passAtK(clusters, k)] as const);
  const interval = passRateInterval(clusters);
  const metrics = ratiosOf(tally.metrics, tally.unanswered).map(([metric, ratio]) => [metric, steady(ratio)] as const);
  const latencyMs = averagesOf(tally.latencies);
  return {
    ...{ eval: name, target, params, ...totals, passRate: passRateOf(totals), interval },
    ...(trials > 1 && { passAtK: Object.fromEntries(chances.flatMap(([k, p]) => (p === null ? [] : [[k, p]]))) }),
    ...(interval && scoresOf(tally, interval)),
    ...(metrics.length > 0 && { metrics: Object.fromEntries(metrics) }),
    ...groupResults(tally.closedByGroup, [...tally.open.values()]),
    ...Object.fromEntries(Object.entries(labels).filter(([, value]) => value !== undefined)),
    ...(latencyMs && { latencyMs }),
  };
}
