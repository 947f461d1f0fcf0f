import { shortId, TenureError } from "@tenure/contracts";
import { type Comparison, isRegression, type Objection, regressionGate } from "@tenure/evals/results";
import { comparePair, compareRuns, pairRuns } from "@tenure/queries";
import { comparisonMarkdown, comparisonNotes, comparisonTable, sideName } from "@tenure/reports";
import { EXIT } from "../../shell/exit.ts";
import type { QueryFlags } from "../../shell/flags.ts";
import type { Handler, StoreFlag } from "../../shell/handler.ts";
import { catchInterrupts } from "../../shell/interrupts.ts";
import { paint, print, printJson, say } from "../../shell/output.ts";
import { momentOf, withExisting, withReader } from "../../shell/session.ts";
import { type Column, oneLine, table } from "../../shell/table.ts";

interface CompareFlags extends QueryFlags, StoreFlag {
  readonly baseline?: string;
  readonly failOnRegression?: boolean;
  readonly judge?: string;
  readonly rubric?: string;
  readonly format?: "md" | "json";
}

const VERDICT_STYLES = new Map([
  ["better", "green"],
  ["worse", "red"],
] as const);

const OBJECTIONS: Readonly<Record<Objection["kind"], (run: string) => string>> = {
  "no-pairs": () => "and its baseline have no scored sample in common",
  regression: () => "is worse than its baseline",
  "cases-left": (run) => `has errored or pending cases. To go on: tenure eval --resume ${shortId(run)}`,
  unjudged: () => "and its baseline have pairs on which the judge gave no verdict",
};

function comparisonText(comparison: Comparison): string {
  const { columns, rows } = comparisonTable(comparison);
  const styled = columns.map(
    ({ title, numeric }, index): Column<readonly string[]> => ({
      ...{ title, alignRight: numeric, widest: 60 },
      cell: ({ [index]: text = "" }) => {
        const style = title === "Verdict" && (VERDICT_STYLES.get(text as "better") ?? "dim");
        return style ? { text, style } : text;
      },
    }),
  );
  const [candidate, baseline] = [comparison.candidate, comparison.baseline].map((side) =>
    paint("bold", oneLine(sideName(side))),
  );
  const notes = comparisonNotes(comparison).map((note) => oneLine(note, 1000));
  return [`${candidate} against the baseline ${baseline}`, table(styled, rows), notes.join("\n")].join("\n\n");
}

/** With a judge there are calls to record, so this is no query. */
async function compareWithJudge(
  flags: CompareFlags,
  judge: string,
  baseline: string,
  candidate: string,
): Promise<Comparison[]> {
  const { judgePairs } = await import("@tenure/eval-runner");
  const options = { judge, rubric: flags.rubric, signal: catchInterrupts().signal, onNotice: say };
  return withExisting(flags, async (runtime) => {
    const comparisons: Comparison[] = [];
    for (const pairing of await pairRuns(runtime, baseline, candidate, momentOf(flags))) {
      say(`asking ${judge} about ${oneLine(sideName(pairing[1]))}`);
      comparisons.push({ ...comparePair(pairing), preference: await judgePairs(runtime, pairing, options) });
    }
    return comparisons;
  });
}

export const showComparison: Handler<CompareFlags> = async ([first = "", second], flags) => {
  if ((second === undefined) === (flags.baseline === undefined)) {
    throw new TenureError("input", "Give two runs, or one run and --baseline TARGET.");
  }
  if (flags.rubric !== undefined && flags.judge === undefined)
    throw new TenureError("input", "--rubric needs --judge.");
  const [baseline, candidate] =
    second === undefined ? [`${first.split(":")[0]}:${flags.baseline}`, first] : [first, second];
  const comparisons = await (flags.judge === undefined
    ? withReader(flags, (reader) => compareRuns(reader, baseline, candidate, momentOf(flags)))
    : compareWithJudge(flags, flags.judge, baseline, candidate));
  const paired = comparisons.filter(({ pairs }) => pairs > 0);
  if (flags.json || flags.format === "json")
    await printJson({ regression: comparisons.some(isRegression), comparisons });
  else if (paired.length > 0)
    await print(paired.map(flags.format ? comparisonMarkdown : comparisonText).join("\n\n\n"));

  const { kind, objections } = regressionGate(comparisons, flags.failOnRegression === true);
  for (const { kind, candidate } of objections)
    say(`${oneLine(sideName(candidate))} ${OBJECTIONS[kind](candidate.run)}`);
  return kind === "passed" ? EXIT.ok : EXIT[kind];
};
