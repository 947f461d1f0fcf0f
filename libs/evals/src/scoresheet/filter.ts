import { Matrix } from "../plan/index.ts";
import { formatParams, type Outcome } from "../results/index.ts";
import { labelAt, valueAt } from "./column.ts";
import { placeOfSample } from "./sample-ids.ts";
import { type CaseFlag, FLAG_BITS, OUTCOME_BITS, OUTCOME_CODES, type Scoresheet, samplesOf } from "./scoresheet.ts";

export interface CaseFilter {
  readonly eval?: string | undefined;
  readonly target?: string | undefined;
  /** The axis values, as `formatParams` writes them. */
  readonly params?: string | undefined;
  readonly sample?: string | undefined;
  readonly group?: string | undefined;
  readonly outcome?: Outcome | undefined;
  readonly flag?: CaseFlag | undefined;
}

/** The numbers of the settled cases that pass a filter, in the plan's order. */
export function casesMatching(sheet: Scoresheet, filter: CaseFilter): Uint32Array {
  const { sample, group, outcome, flag } = filter;
  const mask = (outcome ? OUTCOME_BITS : 0) | (flag ? FLAG_BITS[flag] : 0);
  const wanted = (outcome ? OUTCOME_CODES[outcome] : 0) | (flag ? FLAG_BITS[flag] : 0);
  const matrix = new Matrix(sheet.evals);
  const found = new Uint32Array(matrix.size);
  let count = 0;
  for (const { eval: planned, target, variants, first, perSample } of matrix.blocks) {
    if (planned.name !== (filter.eval ?? planned.name) || target !== (filter.target ?? target)) continue;
    const { ids, groups } = samplesOf(sheet, planned.name);
    const only = sample === undefined ? undefined : (placeOfSample(ids, sample) ?? planned.samples);
    const end = Math.min(planned.samples, (only ?? planned.samples) + 1);
    const offsets = variants.flatMap(({ params }, variant) =>
      filter.params === undefined || filter.params === formatParams(params)
        ? Array.from({ length: planned.trials }, (_, trial) => variant * planned.trials + trial)
        : [],
    );
    for (let place = only ?? 0; place < end; place++) {
      if (group !== undefined && labelAt(groups, place) !== group) continue;
      for (let index = 0; index < offsets.length; index++) {
        const number = first + place * perSample + (offsets[index] as number);
        const mark = valueAt(sheet.marks, number);
        if (mark !== 0 && (mark & mask) === wanted) found[count++] = number;
      }
    }
  }
  return found.subarray(0, count);
}
