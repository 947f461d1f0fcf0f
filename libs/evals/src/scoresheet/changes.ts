import { type Marks, ROUNDING } from "../results/index.ts";
import type { Fields } from "../suite/index.ts";
import { valueAt } from "./column.ts";
import { marksAt, type Pairing, pairEvals, type Strand } from "./pairing.ts";
import { pointOf, scoreAt } from "./scoresheet.ts";

export const DIRECTIONS = ["worse", "better"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** A sample on one side. `case` is the number of the trial that shows the change best. */
interface ShownSample extends Marks {
  readonly case: number;
}

export interface ChangedSample {
  readonly eval: string;
  readonly sample: string;
  readonly params: Fields;
  readonly baseline: ShownSample;
  readonly candidate: ShownSample;
}

export interface ChangeQuery {
  readonly direction: Direction;
  readonly offset: number;
  readonly limit: number;
}

/** The pass rate decides, or else the score. */
function directionOf(before: Marks, after: Marks): Direction | undefined {
  const gain = after.rate - before.rate || after.score - before.score;
  return Math.abs(gain) <= ROUNDING ? undefined : gain > 0 ? "better" : "worse";
}

/** The sample's best scored trial, or with a `sign` of -1 its worst. */
function trialToShow({ sheet, first, stride, trials }: Strand, place: number, sign: number): number {
  const scored = Array.from({ length: trials }, (_, trial) => first + place * stride + trial).flatMap((number) => {
    const mark = valueAt(sheet.marks, number);
    return pointOf(mark) < 0 ? [] : { number, merit: 2 * pointOf(mark) + scoreAt(sheet, number, mark) };
  });
  return scored.reduce((best, each) => (sign * each.merit > sign * best.merit ? each : best)).number;
}

/** How many samples got worse and better, and one page of those that moved in one direction. */
export function changedSamples(
  pairing: Pairing,
  { direction, offset, limit }: ChangeQuery,
): Record<Direction, number> & { readonly samples: ChangedSample[] } {
  const counts = { worse: 0, better: 0 };
  const samples: ChangedSample[] = [];
  const sign = direction === "better" ? 1 : -1;
  for (const { name, variants, forEachSample, sampleAt } of pairEvals(pairing)) {
    forEachSample((old, current) => {
      for (const variant of variants) {
        const { params, baseline, candidate } = variant;
        const before = marksAt(variant, baseline, old);
        const after = marksAt(variant, candidate, current);
        if (!baseline || !candidate || !before || !after) continue;
        const moved = directionOf(before, after);
        if (moved === undefined) continue;
        counts[moved] += 1;
        if (moved !== direction || counts[moved] <= offset || samples.length === limit) continue;
        samples.push({
          ...{ eval: name, sample: sampleAt(old), params },
          baseline: { ...before, case: trialToShow(baseline, old, -sign) },
          candidate: { ...after, case: trialToShow(candidate, current, sign) },
        });
      }
    });
  }
  return { ...counts, samples };
}
