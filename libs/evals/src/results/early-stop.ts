import { anytimeMargin, anytimePValue } from "../statistics/index.ts";
import type { Change, Comparison, Difference } from "./comparison.ts";
import { overallTest, SIGNIFICANCE } from "./pairs.ts";
import type { EarlyStop, Interval, Result, Summary } from "./summary.ts";

// The data chose where such a run stopped, so intervals for a fixed number of samples would be too narrow.

export function intervalAround(mean: number, samples: number): Interval {
  const margin = anytimeMargin(samples, SIGNIFICANCE);
  return [Math.max(0, mean - margin), Math.min(1, mean + margin)];
}

function widenResult(result: Result, trials: number): Result {
  const { passed, failed, passRate, meanScore, groups } = result;
  if (passRate === null) return result;
  const around = (mean: number, cases = passed + failed): Interval => intervalAround(mean, Math.ceil(cases / trials));
  return {
    ...result,
    interval: around(passRate),
    ...(meanScore !== undefined && { scoreInterval: around(meanScore) }),
    ...(groups && { groups: groups.map((group) => ({ ...group, interval: around(group.passRate, group.cases) })) }),
  };
}

export const summaryAfterStop = (
  summary: Summary,
  stoppedEarly: EarlyStop,
  trialsOf: (name: string) => number,
): Summary => ({
  ...summary,
  stoppedEarly,
  results: summary.results.map((result) => widenResult(result, trialsOf(result.eval))),
});

function widenChange<Figure extends Change>(change: Figure, pairs: number): Figure {
  if (change.difference === null) return change;
  const [low, high] = intervalAround((change.difference + 1) / 2, pairs).map((end) => 2 * end - 1) as Interval;
  const verdict = low > 0 ? "better" : high < 0 ? "worse" : "inconclusive";
  return { ...change, interval: [low, high], verdict, pValue: anytimePValue(pairs, change.difference / 2) };
}

function widenDifference<Figures extends Difference>(figures: Figures, own: Partial<Change> | undefined): Figures {
  const passRate = { ...widenChange(figures, figures.pairs), ...own };
  if (figures.meanScore === undefined) return passRate;
  const meanScore = widenChange(figures.meanScore, figures.pairs);
  const { pValue, verdict } = passRate;
  return { ...passRate, ...overallTest(passRate, meanScore), meanScore, passRateTest: { pValue, verdict } };
}

type Decided = EarlyStop["comparisons"][number];

const MIRRORED = { better: "worse", worse: "better", equivalent: "equivalent", inconclusive: "inconclusive" } as const;

/** The comparison that the run itself made of two targets, whichever of them was its baseline. */
export function decidedBetween(stop: EarlyStop, baseline: string, candidate: string): Decided | undefined {
  const between = (first: string, second: string): Decided | undefined =>
    stop.comparisons.find(({ target }) => stop.baseline === first && target === second);
  const swapped = between(candidate, baseline);
  if (!swapped) return between(baseline, candidate);
  const [low, high] = swapped.interval;
  return { ...swapped, target: candidate, interval: [-high, -low], verdict: MIRRORED[swapped.verdict] };
}

export function comparisonAfterStop(comparison: Comparison, decided?: Decided, margin?: number): Comparison {
  const own: Partial<Change> | undefined = decided && {
    interval: decided.interval,
    pValue: decided.pValue,
    verdict: decided.verdict === "equivalent" ? "inconclusive" : decided.verdict,
  };
  const isOneResult = comparison.results.length === 1;
  const results = comparison.results.map((result) => widenDifference(result, isOneResult ? own : undefined));
  const widened = { ...widenDifference(comparison, own), results, stoppedEarly: true };
  if (decided === undefined || decided.verdict === "inconclusive") return widened;
  return { ...widened, decided: { pairs: decided.pairs, ...(decided.verdict === "equivalent" && { within: margin }) } };
}
