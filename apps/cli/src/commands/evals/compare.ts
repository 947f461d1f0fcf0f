import { plural, shortId, TenureError } from "@tenure/contracts";
import {
  type Comparison,
  type Difference,
  type Flip,
  formatParams,
  isRegression,
  type Side,
} from "@tenure/evals/results";
import { grouped, percent, points } from "@tenure/reports";
import { compareRuns } from "@tenure/runtime/runs";
import { EXIT } from "../../shell/exit.ts";
import type { QueryFlags } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { paint, print, printJson, say } from "../../shell/output.ts";
import { momentOf, withRuntime } from "../../shell/session.ts";
import { type Column, oneLine, table } from "../../shell/table.ts";

interface CompareFlags extends QueryFlags {
  readonly baseline?: string;
  readonly failOnRegression?: boolean;
}

const FLIPS_SHOWN = 10;
const VERDICT_STYLES = { better: "green", worse: "red", inconclusive: "dim" } as const;

const nameOf = ({ run, target }: Side): string => oneLine(`${shortId(run)}:${target}`);
const labelled = (name: string, params: Flip["params"]): string =>
  [name, formatParams(params)].filter(Boolean).join(" ");

type Line = Difference & { readonly label: string };

const COLUMNS: readonly Column<Line>[] = [
  { title: "Eval", widest: 60, cell: ({ label }) => label },
  { title: "Pairs", alignRight: true, cell: ({ pairs }) => grouped(pairs) },
  { title: "Baseline", alignRight: true, cell: ({ baselineRate }) => percent(baselineRate) },
  { title: "Candidate", alignRight: true, cell: ({ candidateRate }) => percent(candidateRate) },
  { title: "Points", alignRight: true, cell: ({ difference }) => ({ text: points(difference), style: "bold" }) },
  { title: "95% interval", alignRight: true, cell: ({ interval }) => interval?.map(points).join(" to ") ?? "–" },
  { title: "Up", alignRight: true, cell: ({ improved }) => grouped(improved) },
  { title: "Down", alignRight: true, cell: ({ regressed }) => grouped(regressed) },
  { title: "p", alignRight: true, cell: ({ pValue }) => (pValue < 0.001 ? "<0.001" : pValue.toFixed(3)) },
  { title: "Verdict", cell: ({ verdict }) => ({ text: verdict, style: VERDICT_STYLES[verdict] }) },
];

function flipsLine(heading: string, flips: readonly Flip[]): string[] {
  const names = flips
    .slice(0, FLIPS_SHOWN)
    .map((flip) => oneLine(labelled(`${flip.eval}/${flip.sample}`, flip.params), 60));
  const rest = flips.length > FLIPS_SHOWN ? `, and ${grouped(flips.length - FLIPS_SHOWN)} more (see --json)` : "";
  return flips.length === 0 ? [] : [`${heading}: ${names.join(", ")}${rest}`];
}

function comparisonText(comparison: Comparison): string {
  const { baseline, candidate, results, flipped, unpaired } = comparison;
  const lines = results.map((result): Line => ({ ...result, label: labelled(result.eval, result.params) }));
  const notes = [
    ...flipsLine(
      "Down",
      flipped.filter((flip) => flip.candidate < flip.baseline),
    ),
    ...flipsLine(
      "Up",
      flipped.filter((flip) => flip.candidate > flip.baseline),
    ),
    ...(unpaired > 0 ? [`Left out: ${plural(unpaired, "sample")} that only one side scored.`] : []),
  ];
  return [
    `${paint("bold", nameOf(candidate))} against the baseline ${paint("bold", nameOf(baseline))}`,
    table(COLUMNS, lines.length > 1 ? [...lines, { ...comparison, label: "overall" }] : lines),
    notes.join("\n") || "No case flipped.",
  ].join("\n\n");
}

export const showComparison: Handler<CompareFlags> = async ([first = "", second], flags) => {
  if ((second === undefined) === (flags.baseline === undefined)) {
    throw new TenureError("input", "Give two runs, or one run and --baseline TARGET.");
  }
  const baseline = second === undefined ? `${first.split(":")[0]}:${flags.baseline}` : first;
  const comparisons = await withRuntime(flags, (runtime) =>
    compareRuns(runtime, baseline, second ?? first, momentOf(flags)),
  );
  const paired = comparisons.filter(({ pairs }) => pairs > 0);
  const regressions = comparisons.filter(isRegression);
  if (flags.json) await printJson({ regression: regressions.length > 0, comparisons });
  else if (paired.length > 0) await print(paired.map(comparisonText).join("\n\n\n"));

  // With nothing in common there is no evidence, which must not pass for good news.
  const empty = comparisons.filter(({ pairs }) => pairs === 0);
  for (const { candidate } of empty) say(`${nameOf(candidate)} and its baseline have no scored sample in common`);
  if (empty.length > 0) return EXIT.incomplete;
  if (!flags.failOnRegression) return EXIT.ok;
  for (const { candidate } of regressions) say(`${nameOf(candidate)} is worse than its baseline`);

  // The cases that a candidate has not answered may be the very ones at which it is worse.
  const unfinished = comparisons.filter(({ candidateCasesLeft = 0 }) => candidateCasesLeft > 0);
  for (const { candidate } of unfinished) {
    say(`${nameOf(candidate)} has errored or pending cases. To go on: tenure eval --resume ${shortId(candidate.run)}`);
  }
  if (unfinished.length > 0) return EXIT.incomplete;
  return regressions.length > 0 ? EXIT.failed : EXIT.ok;
};
