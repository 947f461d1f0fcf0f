import { compareText } from "@tenure/contracts";
import type { PlannedGroup } from "../results/index.ts";
import type { Axes, AxisValue, TargetSpec } from "../suite/index.ts";
import type { PlannedEval } from "./plan.ts";

/** One value of each axis. */
interface Variant {
  readonly params: Readonly<Record<string, AxisValue>>;
  /** `[k=v,…]`, or nothing if there are no axes. */
  readonly suffix: string;
}

/** The cases of one eval on one target, which have consecutive numbers: by sample, then variant, then trial. */
export interface Block {
  readonly eval: PlannedEval;
  readonly target: string;
  readonly variants: readonly Variant[];
  readonly first: number;
  readonly perSample: number;
  readonly size: number;
}

export interface PlannedCase {
  /** Its place in the matrix, from 0. This is what identifies it: names may hold any separator, so a key is never parsed. */
  readonly number: number;
  readonly key: string;
  readonly eval: string;
  readonly sample: string;
  readonly target: string;
  readonly params: Variant["params"];
  readonly trial: number;
  readonly trials: number;
  readonly seed: number | undefined;
}

/** What follows a target's name in a key, such as `[heat=0.7]`. */
function suffixOf(params: Variant["params"]): string {
  const values = Object.entries(params).sort(([a], [b]) => compareText(a, b));
  return values.length === 0 ? "" : `[${values.map(([name, value]) => `${name}=${value}`).join(",")}]`;
}

/** A target's name, with its values of the axes that it follows. */
export const labelOf = ({ name, when = {} }: Pick<TargetSpec, "name" | "when">): string => name + suffixOf(when);

function variantsOf(axes: Axes): Variant[] {
  let combinations: [string, AxisValue][][] = [[]];
  for (const [name, values] of Object.entries(axes).sort(([a], [b]) => compareText(a, b))) {
    combinations = combinations.flatMap((chosen) => values.map((value): typeof chosen => [...chosen, [name, value]]));
  }
  return combinations
    .map((chosen) => Object.fromEntries(chosen))
    .map((params) => ({ params, suffix: suffixOf(params) }));
}

export const countVariants = (axes: Axes): number =>
  Object.values(axes).reduce((product, values) => product * values.length, 1);

export const countCases = (evals: readonly PlannedEval[]): number =>
  evals.reduce((sum, each) => sum + each.samples * each.targets.length * countVariants(each.axes) * each.trials, 0);

export const variantIn = ({ variants, first, perSample, eval: { trials } }: Block, number: number): Variant =>
  variants[Math.floor(((number - first) % perSample) / trials)] as Variant;

/** The case at `number`, given the id of its sample. */
export function caseIn(block: Block, number: number, sample: string): PlannedCase {
  const { name, trials, seed } = block.eval;
  const { params, suffix } = variantIn(block, number);
  const trial = (number - block.first) % trials;
  const key = `${name}/${sample}@${block.target}${suffix}${trials > 1 ? `#${trial}` : ""}`;
  const ownSeed = seed === undefined ? undefined : seed + trial;
  return { number, key, eval: name, sample, target: block.target, params, trial, trials, seed: ownSeed };
}

/** Numbers `evals × targets × samples × axes × trials` without expanding it. */
export class Matrix {
  readonly blocks: readonly Block[];
  readonly size: number;

  constructor(evals: readonly PlannedEval[]) {
    let next = 0;
    this.blocks = evals.flatMap((each) => {
      const variants = variantsOf(each.axes);
      const perSample = variants.length * each.trials;
      const size = each.samples * perSample;
      return each.targets.map((target) => {
        next += size;
        return { eval: each, target, variants, first: next - size, perSample, size };
      });
    });
    this.size = next;
  }

  get targets(): string[] {
    return [...new Set(this.blocks.map(({ target }) => target))];
  }

  blocksOf(target: string): Block[] {
    return this.blocks.filter((block) => block.target === target);
  }

  blockAt(number: number): Block {
    let [low, high] = [0, this.blocks.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.blocks[middle] as Block).first <= number) low = middle;
      else high = middle - 1;
    }
    return this.blocks[low] as Block;
  }

  /** The lines of a summary. */
  groups(): PlannedGroup[] {
    return this.blocks.flatMap(({ eval: { name, samples, trials, threshold, benchmark, version }, target, variants }) =>
      variants.map(({ params }) => ({
        eval: name,
        target,
        params,
        cases: samples * trials,
        trials,
        labels: { threshold, benchmark, version },
      })),
    );
  }
}
