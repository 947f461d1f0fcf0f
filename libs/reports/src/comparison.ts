import { plural, shortId } from "@tenure/contracts";
import {
  type Change,
  type Comparison,
  type Difference,
  formatParams,
  isRankable,
  passRateTest,
  type Side,
} from "@tenure/evals/results";
import type { Fields } from "@tenure/evals/suite";
import { NOT_RANKED, unrankedOf, unscoredOf } from "./standing.ts";
import type { Table } from "./tables.ts";
import { endingsOf, grouped, percent, points, range, scoreText, withinMargin } from "./wording.ts";

/** One figure of a comparison, as a row of its table. */
export interface ComparisonLine extends Omit<Change, "verdict"> {
  readonly verdict: Change["verdict"] | typeof NOT_RANKED;
  readonly label: string;
  readonly pairs: number;
  readonly baseline: string;
  readonly candidate: string;
}

export const labelled = (name: string, params: Fields): string => `${name} ${formatParams(params)}`.trim();

function linesOf(label: string, result: Difference, { stoppedEarly }: Comparison): ComparisonLine[] {
  const { pairs, baselineRate, candidateRate, meanScore } = result;
  const rates = { baseline: percent(baselineRate), candidate: percent(candidateRate) };
  const passRate = { ...result, ...(stoppedEarly ? result.passRateTest : passRateTest(result)), ...rates, label };
  if (meanScore === undefined) return [passRate];
  const scores = { baseline: scoreText(meanScore.baseline), candidate: scoreText(meanScore.candidate) };
  return [passRate, { ...meanScore, ...scores, pairs, label: `${label}, mean score` }];
}

/** The few cases that a side has scored say nothing of the many that it has not. */
export const isRanked = ({ baseline, candidate }: Comparison): boolean => isRankable(baseline) && isRankable(candidate);

const notRanked = (lines: ComparisonLine[]): ComparisonLine[] =>
  lines.map((line) => ({ ...line, verdict: NOT_RANKED }));

/** A side may have scored most of its cases, and few of one eval's. */
function linesOfResult(result: Comparison["results"][number], comparison: Comparison): ComparisonLine[] {
  const lines = linesOf(labelled(result.eval, result.params), result, comparison);
  return Object.values(result.cases).some((side) => unrankedOf(side, comparison)) ? notRanked(lines) : lines;
}

/** A line for each pass rate, and one for each mean of graded scores. */
export function comparisonLines(comparison: Comparison): ComparisonLine[] {
  const lines = [
    ...comparison.results.flatMap((result) => linesOfResult(result, comparison)),
    ...(comparison.results.length > 1 ? linesOf("overall", comparison, comparison) : []),
  ];
  return isRanked(comparison) ? lines : notRanked(lines);
}

function decisionOf({ pairs, within }: NonNullable<Comparison["decided"]>): string {
  const finding = within === undefined ? "that they differ" : `that they are ${withinMargin(within)} of each other`;
  return `The first ${plural(pairs, "sample")} showed ${finding}, and gave the interval.`;
}

/** What a reader must know before trusting a comparison. */
export const comparisonCaveats = ({ baseline, candidate, unpaired, stoppedEarly, decided }: Comparison): string[] => [
  ...(stoppedEarly ? ["The run stopped early. These intervals and tests allow for that."] : []),
  ...(decided ? [decisionOf(decided)] : []),
  ...(unpaired > 0 ? [`Left out: ${plural(unpaired, "sample")} that only one side scored.`] : []),
  ...Object.entries({ Baseline: baseline, Candidate: candidate }).flatMap(([role, side]) => {
    const remarks = [unrankedOf(side) ?? unscoredOf(side), endingsOf(side)].flat();
    return remarks.length > 0 ? [`${role}: ${remarks.join(", ")}.`] : [];
  }),
];

export const sideName = ({ run, target, params = {} }: Side): string => labelled(`${shortId(run)}:${target}`, params);

const FIGURES = ["Pairs", "Baseline", "Candidate", "Points", "95% interval", "Up", "Down", "p"];

export const comparisonTable = (comparison: Comparison): Table => ({
  columns: ["Eval", ...FIGURES, "Verdict"].map((title) => ({ title, numeric: FIGURES.includes(title) })),
  rows: comparisonLines(comparison).map((line) => [
    ...[line.label, grouped(line.pairs), line.baseline, line.candidate, points(line.difference)],
    line.interval?.map(points).join(" to ") ?? "–",
    ...[grouped(line.improved), grouped(line.regressed), line.pValue < 0.001 ? "<0.001" : line.pValue.toFixed(3)],
    line.verdict,
  ]),
});

const FLIPS_SHOWN = 10;

function flipsNote(heading: string, flips: Comparison["flipped"]): string[] {
  const names = flips.slice(0, FLIPS_SHOWN).map((flip) => labelled(`${flip.eval}/${flip.sample}`, flip.params));
  const shown = names.map((name) => (name.length > 60 ? `${name.slice(0, 59)}…` : name));
  const rest = flips.length > FLIPS_SHOWN ? `, and ${grouped(flips.length - FLIPS_SHOWN)} more (see --json)` : "";
  return flips.length === 0 ? [] : [`${heading}: ${shown.join(", ")}${rest}`];
}

function preferenceNote({ preference }: Comparison): string[] {
  if (!preference) return [];
  const { judge, winRate, interval, wins, ties, losses, unjudged, run } = preference;
  const counts = `${wins} won, ${ties} tied, ${losses} lost${unjudged > 0 ? `, ${unjudged} with no verdict` : ""}`;
  return [
    `Win rate by the judge ${judge}: ${percent(winRate)} (${range(interval)}); ${counts}. Its reasons: tenure report ${shortId(run)}`,
  ];
}

/** The lines below a comparison's table. */
export function comparisonNotes(comparison: Comparison): string[] {
  const { flipped } = comparison;
  return [
    ...flipsNote(
      "Down",
      flipped.filter((flip) => flip.candidate < flip.baseline),
    ),
    ...flipsNote(
      "Up",
      flipped.filter((flip) => flip.candidate > flip.baseline),
    ),
    ...(flipped.length === 0 ? ["No case flipped."] : []),
    ...comparisonCaveats(comparison),
    ...preferenceNote(comparison),
  ];
}
