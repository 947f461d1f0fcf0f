import { Matrix } from "../plan/index.ts";
import { entryOf, groupId, type Marks, otherParams, type Side } from "../results/index.ts";
import type { Fields } from "../suite/index.ts";
import { valueAt } from "./column.ts";
import { placesIn, type SampleIds, sampleIdReader } from "./sample-ids.ts";
import { pointOf, type Scoresheet, samplesOf, scoreAt } from "./scoresheet.ts";

export interface SheetSide extends Side {
  readonly sheet: Scoresheet;
}

/** A baseline and a candidate. */
export type Pairing<Each extends SheetSide = SheetSide> = readonly [Each, Each];

/** Where a side's cases of one eval lie, at one value of each axis. */
export interface Strand {
  readonly sheet: Scoresheet;
  readonly eval: string;
  /** Without the axis that is compared. */
  readonly params: Fields;
  readonly first: number;
  readonly stride: number;
  readonly samples: number;
  readonly trials: number;
}

export function strandsOf(side: SheetSide): Strand[] {
  const { sheet } = side;
  return new Matrix(sheet.evals).blocksOf(side.target).flatMap(({ eval: planned, variants, first, perSample }) =>
    variants.flatMap((variant, index) => {
      const { name, samples, trials } = planned;
      const params = otherParams(side, variant.params);
      return params
        ? { sheet, eval: name, params, first: first + index * trials, stride: perSample, samples, trials }
        : [];
    }),
  );
}

/** What both sides ran at the same axis values. Either may have left it out. */
export interface PairedVariant {
  readonly params: Fields;
  baseline?: Strand;
  candidate?: Strand;
  /** Adding a scorer moves the mean score, though no answer has changed. Then only passes are compared. */
  hasSameScorers?: boolean;
}

export interface PairedEval {
  readonly name: string;
  readonly variants: readonly PairedVariant[];
  /** Gives each sample's place on each side, or -1 on a side that lacks it. */
  forEachSample(take: (baseline: number, candidate: number) => void): void;
  /** By the place on the baseline's side. */
  sampleAt(place: number): string;
}

const scorersOf = (strand: Strand | undefined): number | undefined => strand?.sheet.scorers.get(strand.first);

function pairEval(pairing: Pairing, name: string, variants: readonly PairedVariant[]): PairedEval {
  const samplesIn = ({ sheet }: SheetSide): { ids: SampleIds; size: number } => ({
    ids: samplesOf(sheet, name).ids,
    size: sheet.evals.find((each) => each.name === name)?.samples ?? 0,
  });
  const [before, after] = [samplesIn(pairing[0]), samplesIn(pairing[1])];
  return {
    name,
    variants: variants.map((each) => ({
      ...each,
      hasSameScorers: scorersOf(each.baseline) === scorersOf(each.candidate),
    })),
    sampleAt: sampleIdReader(before.ids),
    forEachSample(take): void {
      const places = placesIn(after.ids, before.ids, before.size);
      const isTaken = new Uint8Array(after.size);
      for (let place = 0; place < before.size; place++) {
        const other = places[place] as number;
        if (other >= 0) isTaken[other] = 1;
        take(place, other);
      }
      for (let place = 0; place < after.size; place++) if (!isTaken[place]) take(-1, place);
    },
  };
}

/** Pairs two sides' cases by eval, axis values and sample id. */
export function pairEvals(pairing: Pairing): PairedEval[] {
  const evals = new Map<string, Map<string, PairedVariant>>();
  for (const [role, side] of [
    ["baseline", pairing[0]],
    ["candidate", pairing[1]],
  ] as const) {
    for (const strand of strandsOf(side)) {
      const { params } = strand;
      entryOf(
        entryOf(evals, strand.eval, () => new Map()),
        groupId([], params),
        () => ({ params }),
      )[role] = strand;
    }
  }
  return [...evals].map(([name, variants]) => pairEval(pairing, name, [...variants.values()]));
}

/** A sample's means over its trials, unless none was scored. */
export function marksAt(variant: PairedVariant, strand: Strand | undefined, place: number): Marks | undefined {
  if (strand === undefined || place < 0 || place >= strand.samples) return undefined;
  const start = strand.first + place * strand.stride;
  let scored = 0;
  let passed = 0;
  let score = 0;
  for (let number = start; number < start + strand.trials; number++) {
    const mark = valueAt(strand.sheet.marks, number);
    const point = pointOf(mark);
    if (point < 0) continue;
    scored += 1;
    passed += point;
    score += variant.hasSameScorers ? scoreAt(strand.sheet, number, mark) : point;
  }
  return scored === 0 ? undefined : { rate: passed / scored, score: score / scored };
}
