import { formatDuration } from "@tenure/contracts";
import { type Result, requirementsOf, type Summary, type TargetResult, type Totals } from "@tenure/evals/results";
import { unrankedOf } from "./standing.ts";
import { dollars, grouped, NO_FIGURE, percent, range, scoreRange, scoreText, variantOf } from "./wording.ts";

/** Cells as people read them, not yet escaped for any medium. */
export interface Table {
  readonly columns: readonly { readonly title: string; readonly numeric: boolean }[];
  readonly rows: readonly (readonly string[])[];
}

interface Column<Item> {
  readonly title: string;
  readonly numeric: boolean;
  /** A column for which no item has a cell is left out. */
  cell(item: Item): string | undefined;
}

const label = <Item>(title: string, cell: Column<Item>["cell"]): Column<Item> => ({ title, numeric: false, cell });
const figure = <Item>(title: string, cell: Column<Item>["cell"]): Column<Item> => ({ title, numeric: true, cell });

function tableOf<Item>(items: readonly Item[], columns: readonly Column<Item>[]): Table {
  const used = columns.filter(({ cell }) => items.some((item) => cell(item) !== undefined));
  return {
    columns: used.map(({ title, numeric }) => ({ title, numeric })),
    rows: items.map((item) => used.map(({ cell }) => cell(item) ?? NO_FIGURE)),
  };
}

const unlessZero = (count: number, format = grouped): string | undefined => (count > 0 ? format(count) : undefined);

const COUNTS: readonly Column<Totals>[] = [
  figure("Passed", ({ passed }) => grouped(passed)),
  figure("Failed", ({ failed }) => grouped(failed)),
  figure("Errored", ({ errored }) => unlessZero(errored)),
  figure("Skipped", ({ skipped }) => unlessZero(skipped)),
  figure("Pending", ({ pending }) => unlessZero(pending)),
  figure("Cut off", ({ cutOff }) => unlessZero(cutOff)),
  figure("Refused", ({ refused }) => unlessZero(refused)),
  figure("Reused", ({ reused }) => unlessZero(reused)),
];

/** It follows the pass rate, which must not be read without it. */
const caveat = (run: Pick<Summary, "stoppedEarly">): Column<Totals> => label("Caveat", (each) => unrankedOf(each, run));

const latency = (ms: number | undefined): string | undefined => {
  if (ms === undefined || ms === 0) return undefined;
  return ms >= 1000 && ms < 60_000 ? `${(ms / 1000).toFixed(1)}s` : formatDuration(ms);
};

/** Of the many k that a summary has, a table shows the largest. */
function passAtLargestK(results: readonly Result[]): Column<Result> {
  const k = results.flatMap(({ passAtK = {} }) => Object.keys(passAtK)).reduce((most, k) => Math.max(most, +k), 1);
  return figure(`pass@${k}`, ({ passAtK }) => passAtK && percent(passAtK[k]));
}

const SCORES: readonly Column<Result>[] = [
  figure("Mean score", ({ meanScore }) => (meanScore === undefined ? undefined : scoreText(meanScore))),
  figure("Score interval", ({ scoreInterval }) => scoreInterval && scoreRange(scoreInterval)),
];

/** A row for each eval, target and value of the axes. */
export const resultsTable = ({ results, stoppedEarly }: Summary): Table =>
  tableOf<Result>(results, [
    label("Eval", (result) => result.eval),
    label("Version", ({ version }) => version),
    label("Target", variantOf),
    figure("Pass rate", ({ passRate }) => percent(passRate)),
    caveat({ stoppedEarly }),
    figure("95% interval", ({ interval }) => range(interval)),
    figure("Macro average", ({ macroPassRate }) => (macroPassRate === undefined ? undefined : percent(macroPassRate))),
    ...(results.some(({ graded }) => graded) ? SCORES : []),
    passAtLargestK(results),
    figure("Own threshold", ({ threshold }) => (threshold ? percent(threshold) : undefined)),
    ...COUNTS,
    figure("Median time", ({ latencyMs }) => latency(latencyMs?.p50)),
    figure("p95 time", ({ latencyMs }) => latency(latencyMs?.p95)),
  ]);

/** A row for each metric of each result. Benchmarks share few names, so a column for each would be mostly empty. */
export const metricsTable = ({ results, stoppedEarly }: Summary): Table =>
  tableOf(
    results.flatMap((result) => Object.entries(result.metrics ?? {}).map(([name, value]) => ({ result, name, value }))),
    [
      label("Eval", ({ result }) => result.eval),
      label("Target", ({ result }) => variantOf(result)),
      label("Metric", ({ name }) => name),
      figure("Value", ({ value }) => `${(100 * value).toFixed(2)}%`),
      label("Caveat", ({ result }) => unrankedOf(result, { stoppedEarly })),
    ],
  );

/** A row for each value of each result's `groupBy`. */
export const groupsTable = ({ results, stoppedEarly }: Summary): Table =>
  tableOf(
    results.flatMap((result) => (result.groups ?? []).map((group) => ({ ...group, result }))),
    [
      label("Eval", ({ result }) => result.eval),
      label("Target", ({ result }) => variantOf(result)),
      label("Group", ({ group }) => group),
      figure("Pass rate", ({ passRate }) => percent(passRate)),
      label("Caveat", ({ result }) => unrankedOf(result, { stoppedEarly })),
      figure("95% interval", ({ interval }) => range(interval)),
      figure("Passed", ({ passed }) => grouped(passed)),
      figure("Cases", ({ cases }) => grouped(cases)),
    ],
  );

/** A threshold of 0 asks for nothing, so it gets no column. */
function thresholdColumn(summary: Summary): Column<TargetResult> {
  const requirements =
    summary.threshold === undefined ? [] : requirementsOf(summary).filter(({ threshold }) => threshold > 0);
  const title = requirements.some((each) => each.eval) ? "Thresholds" : `Threshold ${percent(summary.threshold)}`;
  return label(title, (result) => {
    const own = requirements.filter((each) => each.target === result.target);
    if (own.length > 0 && unrankedOf(result, summary)) return "undecided";
    return own.length === 0 ? undefined : own.every(({ isMet }) => isMet) ? "met" : "missed";
  });
}

/** A row for each target over the whole run, which is what the threshold applies to. */
export const targetsTable = (summary: Summary): Table =>
  tableOf<TargetResult>(summary.targets, [
    label("Target", ({ target }) => target),
    figure("Pass rate", ({ passRate }) => percent(passRate)),
    caveat(summary),
    thresholdColumn(summary),
    ...COUNTS,
    figure("Tokens in", ({ inputTokens }) => unlessZero(inputTokens)),
    figure("Tokens out", ({ outputTokens }) => unlessZero(outputTokens)),
    figure("Cost", ({ costUsd }) => unlessZero(costUsd, dollars)),
  ]);
