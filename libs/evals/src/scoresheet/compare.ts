import { type Comparison, type Flip, type Marks, Pairs, type Standing } from "../results/index.ts";
import { valueAt } from "./column.ts";
import {
  marksAt,
  type PairedEval,
  type Pairing,
  pairEvals,
  type SheetSide,
  type Strand,
  strandsOf,
} from "./pairing.ts";
import { FLAG_BITS, OUTCOME_BITS, OUTCOME_CODES } from "./scoresheet.ts";

function countsIn(strands: readonly Strand[]): Omit<Comparison["baseline"], keyof SheetSide> {
  const byMark = new Uint32Array(256);
  for (const { sheet, first, stride, samples, trials } of strands) {
    for (let start = first; start < first + samples * stride; start += stride) {
      for (let trial = 0; trial < trials; trial++) (byMark[valueAt(sheet.marks, start + trial)] as number)++;
    }
  }
  const count = (mask: number, wanted = mask): number =>
    byMark.reduce((sum, cases, mark) => ((mark & mask) === wanted ? sum + cases : sum), 0);
  return {
    passed: count(OUTCOME_BITS, OUTCOME_CODES.passed),
    failed: count(OUTCOME_BITS, OUTCOME_CODES.failed),
    errored: count(OUTCOME_BITS, OUTCOME_CODES.errored),
    pending: count(OUTCOME_BITS, 0),
    cutOff: count(FLAG_BITS["cut-off"]),
    refused: count(FLAG_BITS.refused),
  };
}

function countedSide(side: SheetSide): Comparison["baseline"] {
  const { run, target, params } = side;
  return { run, target, ...(params && { params }), ...countsIn(strandsOf(side)) };
}

function standingIn(strand: Strand | undefined): Standing {
  const { passed, failed, errored, pending } = countsIn(strand ? [strand] : []);
  return { passed, failed, errored, pending };
}

function addTo(sums: { rate: number; score: number }, { rate, score }: Marks): void {
  sums.rate += rate;
  sums.score += score;
}

const meanOf = ({ rate, score }: Marks, count: number): Marks => ({ rate: rate / count, score: score / count });

function compareEval(paired: PairedEval, overall: Pairs, flipped: Flip[], mostFlips: number): Comparison["results"] {
  const { name } = paired;
  const variants = paired.variants.map((variant) => ({ ...variant, pairs: new Pairs() }));
  paired.forEachSample((old, current) => {
    const baseline = { rate: 0, score: 0 };
    const candidate = { rate: 0, score: 0 };
    let shared = 0;
    let isScored = false;
    for (const variant of variants) {
      const before = marksAt(variant, variant.baseline, old);
      const after = marksAt(variant, variant.candidate, current);
      if (before === undefined && after === undefined) continue;
      isScored = true;
      if (before === undefined || after === undefined) {
        variant.pairs.addUnpaired();
        continue;
      }
      variant.pairs.add(before, after);
      shared += 1;
      addTo(baseline, before);
      addTo(candidate, after);
      if (before.rate === after.rate || flipped.length >= mostFlips) continue;
      const { params } = variant;
      flipped.push({ eval: name, sample: paired.sampleAt(old), params, baseline: before.rate, candidate: after.rate });
    }
    // A sample's results at several axis values are not independent, so overall it is one pair.
    if (shared > 0) overall.add(meanOf(baseline, shared), meanOf(candidate, shared));
    else if (isScored) overall.addUnpaired();
  });
  return variants
    .map(({ params, pairs, baseline, candidate }) => ({
      eval: name,
      params,
      ...pairs.difference(),
      cases: { baseline: standingIn(baseline), candidate: standingIn(candidate) },
    }))
    .filter(({ pairs, unpaired }) => pairs + unpaired > 0);
}

/** Errored and skipped cases pair with nothing. Only the first `mostFlips` flipped samples are listed. */
export function compare(pairing: Pairing, mostFlips = Number.POSITIVE_INFINITY): Comparison {
  const overall = new Pairs();
  const flipped: Flip[] = [];
  const results = pairEvals(pairing).flatMap((paired) => compareEval(paired, overall, flipped, mostFlips));
  const sides = { baseline: countedSide(pairing[0]), candidate: countedSide(pairing[1]) };
  return { ...sides, ...overall.difference(), results, flipped };
}
