import { differenceInterval, scoreDifferenceInterval, signFlipTest, signTest } from "../statistics/index.ts";
import type { Change, Difference } from "./comparison.ts";

export const SIGNIFICANCE = 0.05;
/** Means of the same fractions, added in another order, can differ by this much. */
export const ROUNDING = 1e-12;

/** One sample on one side, as means over its trials. */
export interface Marks {
  readonly rate: number;
  readonly score: number;
}

type Test = Pick<Change, "pValue" | "verdict">;

const testWith = (pValue: number, gain: number): Test => ({
  pValue,
  verdict: pValue < SIGNIFICANCE && gain !== 0 ? (gain > 0 ? "better" : "worse") : "inconclusive",
});

/** With several trials, most samples can move one way and the mean the other. That is no clear change. */
export function passRateTest({ improved, regressed, difference }: Omit<Change, keyof Test | "interval">): Test {
  const direction = Math.sign(difference ?? 0);
  return testWith(signTest(improved, regressed), direction === Math.sign(improved - regressed) ? direction : 0);
}

/** A loss in either figure outweighs a gain in the other. */
export function overallTest(passRate: Test, meanScore: Test | undefined): Test {
  const tests = meanScore ? [passRate, meanScore] : [passRate];
  const clearest = (verdict: Test["verdict"]): Test | undefined =>
    tests.filter((test) => test.verdict === verdict).sort((a, b) => a.pValue - b.pValue)[0];
  const { pValue, verdict } = clearest("worse") ?? clearest("better") ?? passRate;
  return { pValue, verdict };
}

/** One figure of each pair. */
class Paired {
  pairs = 0;
  baseline = 0;
  candidate = 0;
  /** Those that are not 0. */
  readonly differences: number[] = [];

  add(baseline: number, candidate: number): void {
    this.pairs += 1;
    this.baseline += baseline;
    this.candidate += candidate;
    if (Math.abs(candidate - baseline) > ROUNDING) this.differences.push(candidate - baseline);
  }

  mean(sum: number): number | null {
    return this.pairs === 0 ? null : sum / this.pairs;
  }

  change(intervalOf: typeof differenceInterval): Omit<Change, keyof Test> {
    const gain = this.candidate - this.baseline;
    const squares = this.differences.reduce((sum, each) => sum + each ** 2, 0);
    const improved = this.differences.filter((each) => each > 0).length;
    return {
      difference: this.mean(gain),
      interval: intervalOf(this.pairs, gain, squares),
      improved,
      regressed: this.differences.length - improved,
    };
  }
}

/** The samples that two sides share. */
export class Pairs {
  readonly #rates = new Paired();
  readonly #scores = new Paired();
  #unpaired = 0;
  #isGraded = false;

  add(baseline: Marks, candidate: Marks): void {
    this.#rates.add(baseline.rate, candidate.rate);
    this.#scores.add(baseline.score, candidate.score);
    this.#isGraded ||= baseline.score !== baseline.rate || candidate.score !== candidate.rate;
  }

  addUnpaired(): void {
    this.#unpaired += 1;
  }

  difference(): Difference {
    const rates = this.#rates;
    const change = rates.change(differenceInterval);
    const meanScore = this.#isGraded ? this.#meanScore() : undefined;
    return {
      pairs: rates.pairs,
      unpaired: this.#unpaired,
      baselineRate: rates.mean(rates.baseline),
      candidateRate: rates.mean(rates.candidate),
      ...{ ...change, ...overallTest(passRateTest(change), meanScore) },
      ...(meanScore && { meanScore }),
    };
  }

  #meanScore(): Difference["meanScore"] {
    const scores = this.#scores;
    return {
      baseline: scores.baseline / scores.pairs,
      candidate: scores.candidate / scores.pairs,
      ...scores.change(scoreDifferenceInterval),
      ...testWith(signFlipTest(scores.differences), scores.candidate - scores.baseline),
    };
  }
}
