import type { Block, PlannedEval } from "../plan/index.ts";
import { type CountedCase, entryOf, type Outcome } from "../results/index.ts";
import { type Column, type Labels, newLabels, setLabel, setValue, valueAt } from "./column.ts";
import { type SampleIds, setSampleId } from "./sample-ids.ts";

/** A case's mark is one byte: its outcome in the lowest bits, and these flags above. 0 is a case that is not settled. */
export const OUTCOME_CODES = { passed: 1, failed: 2, errored: 3, skipped: 4 } as const satisfies Record<
  Outcome,
  number
>;
export const OUTCOME_BITS = 7;
export const FLAG_BITS = { "cut-off": 8, refused: 16, reused: 32 } as const;
const GRADED = 64;

export type CaseFlag = keyof typeof FLAG_BITS;
export const CASE_FLAGS = Object.keys(FLAG_BITS) as CaseFlag[];

/** One eval's samples, by their place in the plan, as far as some case of each has settled. */
export interface Samples {
  readonly ids: SampleIds;
  readonly groups: Labels;
}

/** How each case of a run came out, with none of its text: enough to filter and compare a million in milliseconds. */
export interface Scoresheet {
  readonly evals: readonly PlannedEval[];
  readonly marks: Column;
  /** Only of the cases whose score is more than their pass or fail. */
  readonly grades: Column;
  /** The most scorers of any scored case, by the number of the first case of its eval, target and variant. */
  readonly scorers: Map<number, number>;
  readonly samples: Map<string, Samples>;
}

export const newScoresheet = (evals: readonly PlannedEval[]): Scoresheet => ({
  evals,
  marks: [],
  grades: [],
  scorers: new Map(),
  samples: new Map(),
});

const noSamples = (): Samples => ({ ids: [], groups: newLabels() });

export const samplesOf = (sheet: Scoresheet, name: string): Samples => sheet.samples.get(name) ?? noSamples();

export function markCase(sheet: Scoresheet, block: Block, number: number, row: CountedCase): void {
  const { outcome, aggregate, scores = [] } = row;
  const { first, perSample, eval: planned } = block;
  const place = Math.floor((number - first) / perSample);
  const { ids, groups } = entryOf(sheet.samples, planned.name, noSamples);
  setSampleId(ids, place, row.sample);
  if (row.group !== undefined) setLabel(groups, place, row.group);

  let mark: number = OUTCOME_CODES[outcome];
  if (row.cutOff) mark |= FLAG_BITS["cut-off"];
  if (row.refused) mark |= FLAG_BITS.refused;
  if (row.reusedFrom) mark |= FLAG_BITS.reused;
  if (outcome === "passed" || outcome === "failed") {
    const firstOfVariant = number - place * perSample - ((number - first) % planned.trials);
    sheet.scorers.set(firstOfVariant, Math.max(sheet.scorers.get(firstOfVariant) ?? 0, scores.length));
    if (typeof aggregate === "number" && aggregate !== Number(outcome === "passed")) {
      mark |= GRADED;
      setValue(sheet.grades, Float64Array, number, aggregate);
    }
  }
  setValue(sheet.marks, Uint8Array, number, mark);
}

export const unmarkCase = (sheet: Scoresheet, number: number): void => setValue(sheet.marks, Uint8Array, number, 0);

/** 1 for a pass, 0 for a fail, and -1 for a case that was not scored. */
export function pointOf(mark: number): number {
  const outcome = mark & OUTCOME_BITS;
  return outcome === OUTCOME_CODES.passed ? 1 : outcome === OUTCOME_CODES.failed ? 0 : -1;
}

export const scoreAt = ({ grades }: Scoresheet, number: number, mark: number): number =>
  mark & GRADED ? valueAt(grades, number) : pointOf(mark);
