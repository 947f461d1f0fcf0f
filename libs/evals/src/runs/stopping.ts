import type { Matrix, StoppingRule } from "../plan/index.ts";
import { PythonRandom } from "../prompts/random.ts";
import type { EarlyStop, Outcome } from "../results/index.ts";
import { SIGNIFICANCE } from "../results/pairs.ts";
import { ConfidenceSequence } from "../statistics/index.ts";

type Decided = EarlyStop["comparisons"][number];

/** One target's cases, summed by sample. */
interface Sums {
  readonly left: Int32Array;
  readonly scored: Uint32Array;
  readonly passed: Uint32Array;
}

interface Contest {
  readonly target: string;
  readonly sequence: ConfidenceSequence;
  /** How much of the order it has taken in. */
  taken: number;
  verdict: Decided["verdict"];
}

/**
 * Compares each target with the baseline while a run goes on. A sample counts once, with all its trials and axis values.
 * Samples are taken in their drawn order and not as they finish, since quick answers are no random part of all answers.
 */
export class SequentialComparisons {
  /** Every sample's number, in the order to run them. Samples are numbered through all evals. */
  readonly order: readonly number[];
  readonly #firstSamples = new Map<string, number>();
  readonly #sums = new Map<string, Sums>();
  readonly #contests: Contest[];
  readonly #absent = new Map<string, "skipped" | "stopped">();

  constructor(
    private readonly matrix: Matrix,
    private readonly rule: StoppingRule,
  ) {
    let count = 0;
    for (const { eval: each } of matrix.blocksOf(rule.baseline)) {
      this.#firstSamples.set(each.name, count);
      count += each.samples;
    }
    this.order = new PythonRandom(rule.seed % 2 ** 32).sample([...Array(count).keys()], count);
    for (const target of matrix.targets) {
      const left = new Int32Array(count);
      for (const { eval: each, perSample } of matrix.blocksOf(target)) {
        const first = this.firstSampleOf(each.name);
        left.fill(perSample, first, first + each.samples);
      }
      this.#sums.set(target, { left, scored: new Uint32Array(count), passed: new Uint32Array(count) });
    }
    const rivals = matrix.targets.filter((target) => target !== rule.baseline);
    // The comparisons share the error rate.
    const sequence = (): ConfidenceSequence => new ConfidenceSequence(SIGNIFICANCE / rivals.length);
    this.#contests = rivals.map((target) => ({ target, sequence: sequence(), taken: 0, verdict: "inconclusive" }));
  }

  firstSampleOf(evalName: string): number {
    return this.#firstSamples.get(evalName) ?? 0;
  }

  /** Says that the target takes no more cases. */
  leaveOut(target: string, why: "skipped" | "stopped"): void {
    this.#absent.set(target, why);
  }

  /** Whether more of this target's cases could change a verdict. If skips leave nothing to compare, all cases run. */
  needs(target: string): boolean {
    if (this.#unskipped.length === 0) return true;
    return this.#open.some((each) => target === each.target || target === this.rule.baseline);
  }

  /** The earliest place in the order that an open comparison waits for. */
  get reached(): number {
    return Math.min(...this.#open.map(({ taken }) => taken));
  }

  add(number: number, outcome: Outcome): void {
    const block = this.matrix.blockAt(number);
    const sample = this.firstSampleOf(block.eval.name) + Math.floor((number - block.first) / block.perSample);
    const { left, scored, passed } = this.#sums.get(block.target) as Sums;
    left[sample] = (left[sample] ?? 0) - 1;
    scored[sample] = (scored[sample] ?? 0) + Number(outcome === "passed" || outcome === "failed");
    passed[sample] = (passed[sample] ?? 0) + Number(outcome === "passed");
    for (const contest of this.#contests) this.#advance(contest);
  }

  get result(): EarlyStop {
    const comparisons = this.#unskipped.map(
      ({ target, sequence, verdict }): Decided => ({
        ...{ target, verdict, pairs: sequence.count, interval: differencesIn(sequence) },
        pValue: Math.min(1, sequence.pValue(1 / 2) * this.#contests.length),
      }),
    );
    return { baseline: this.rule.baseline, margin: this.rule.margin, comparisons };
  }

  get #unskipped(): Contest[] {
    const isSkipped = (target: string): boolean => this.#absent.get(target) === "skipped";
    return isSkipped(this.rule.baseline) ? [] : this.#contests.filter(({ target }) => !isSkipped(target));
  }

  /** Those that more samples could decide. */
  get #open(): Contest[] {
    if (this.#absent.has(this.rule.baseline)) return [];
    return this.#contests.filter(({ target, verdict }) => verdict === "inconclusive" && !this.#absent.has(target));
  }

  #advance(contest: Contest): void {
    const sides = [this.rule.baseline, contest.target].map((target) => this.#sums.get(target) as Sums);
    while (contest.verdict === "inconclusive") {
      const sample = this.order[contest.taken];
      if (sample === undefined || sides.some(({ left }) => (left[sample] ?? 0) > 0)) return;
      contest.taken += 1;
      const [before = 0, after = 0] = sides.map(({ passed, scored }) => (passed[sample] ?? 0) / (scored[sample] ?? 0));
      // A sample that one side could not score is no pair.
      if (Number.isNaN(after - before)) continue;
      contest.sequence.add((after - before + 1) / 2);
      contest.verdict = verdictOn(differencesIn(contest.sequence), this.rule.margin);
    }
  }
}

const differencesIn = ({ interval: [low, high] }: ConfidenceSequence): [number, number] => [2 * low - 1, 2 * high - 1];

function verdictOn([low, high]: readonly [number, number], margin = 0): Decided["verdict"] {
  if (low > 0) return "better";
  if (high < 0) return "worse";
  return margin > 0 && low >= -margin && high <= margin ? "equivalent" : "inconclusive";
}
