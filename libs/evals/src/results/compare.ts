import { differenceInterval, signTest } from "../statistics/index.ts";
import type { Fields } from "../suite/index.ts";
import type { Comparison, Difference, Flip, Side } from "./comparison.ts";
import { entryOf, groupId } from "./grouping.ts";
import type { CaseRow } from "./row.ts";

type ComparedCase = Pick<CaseRow, "eval" | "sample" | "target" | "params" | "outcome">;

/** `rows` gives each case once, with its latest outcome. Rows of other targets are passed over. */
export interface ComparedSide extends Side {
  readonly rows: AsyncIterable<ComparedCase> | Iterable<ComparedCase>;
}

const SIGNIFICANCE = 0.05;
/** Means of the same fractions, added in another order, can differ by this much. */
const ROUNDING = 1e-12;

/** Trials passed and scored, by a sample's number. Arrays of small integers keep a million samples cheap. */
type Counts = { readonly passed: number[]; readonly scored: number[] };
type Group = { readonly params: Fields; readonly baseline: Counts; readonly candidate: Counts };
type EvalCounts = { readonly numbers: Map<string, number>; readonly groups: Map<string, Group> };

class Pairs {
  #pairs = 0;
  #unpaired = 0;
  #baseline = 0;
  #candidate = 0;
  #squares = 0;
  #improved = 0;
  #regressed = 0;

  add(baseline: number | undefined, candidate: number | undefined): void {
    if (baseline === undefined || candidate === undefined) {
      if (baseline !== candidate) this.#unpaired += 1;
      return;
    }
    this.#pairs += 1;
    this.#baseline += baseline;
    this.#candidate += candidate;
    this.#squares += (candidate - baseline) ** 2;
    if (candidate > baseline + ROUNDING) this.#improved += 1;
    if (candidate < baseline - ROUNDING) this.#regressed += 1;
  }

  difference(): Difference {
    const [pairs, improved, regressed] = [this.#pairs, this.#improved, this.#regressed];
    const mean = (sum: number): number | null => (pairs === 0 ? null : sum / pairs);
    const gain = this.#candidate - this.#baseline;
    const pValue = signTest(improved, regressed);
    // With several trials, most samples can move one way and the mean the other.
    const clear = pValue < SIGNIFICANCE && Math.sign(gain) === Math.sign(improved - regressed);
    return {
      pairs,
      unpaired: this.#unpaired,
      baselineRate: mean(this.#baseline),
      candidateRate: mean(this.#candidate),
      difference: mean(gain),
      interval: differenceInterval(pairs, gain, this.#squares),
      improved,
      regressed,
      pValue,
      verdict: clear ? (gain > 0 ? "better" : "worse") : "inconclusive",
    };
  }
}

async function count(
  evals: Map<string, EvalCounts>,
  role: "baseline" | "candidate",
  side: ComparedSide,
): Promise<void> {
  for await (const { eval: name, sample, target, params, outcome } of side.rows) {
    if (target !== side.target || (outcome !== "passed" && outcome !== "failed")) continue;
    const { numbers, groups } = entryOf(evals, name, () => ({ numbers: new Map(), groups: new Map() }));
    const number = entryOf(numbers, sample, () => numbers.size);
    const { passed, scored } = entryOf(groups, groupId([], params), () => ({
      params,
      baseline: { passed: [], scored: [] },
      candidate: { passed: [], scored: [] },
    }))[role];
    scored[number] = (scored[number] ?? 0) + 1;
    passed[number] = (passed[number] ?? 0) + (outcome === "passed" ? 1 : 0);
  }
}

function rateAt({ passed, scored }: Counts, number: number): number | undefined {
  const trials = scored[number];
  return trials === undefined ? undefined : (passed[number] ?? 0) / trials;
}

function compareEval(name: string, counts: EvalCounts, overall: Pairs, flipped: Flip[]): Comparison["results"] {
  const groups = [...counts.groups.values()].map((group) => ({ ...group, pairs: new Pairs() }));
  for (const [sample, number] of counts.numbers) {
    const sum = { paired: 0, baseline: 0, candidate: 0 };
    for (const group of groups) {
      const [baseline, candidate] = [rateAt(group.baseline, number), rateAt(group.candidate, number)];
      group.pairs.add(baseline, candidate);
      if (baseline === undefined || candidate === undefined) continue;
      if (baseline !== candidate) flipped.push({ eval: name, sample, params: group.params, baseline, candidate });
      sum.paired += 1;
      sum.baseline += baseline;
      sum.candidate += candidate;
    }
    // A sample's results at several axis values are not independent, so overall it is one pair.
    if (sum.paired === 0) overall.add(0, undefined);
    else overall.add(sum.baseline / sum.paired, sum.candidate / sum.paired);
  }
  return groups.map(({ params, pairs }) => ({ eval: name, params, ...pairs.difference() }));
}

/** Pairs two targets' cases by eval, sample id and axis values. Errored and skipped cases pair with nothing. */
export async function compare(baseline: ComparedSide, candidate: ComparedSide): Promise<Comparison> {
  const evals = new Map<string, EvalCounts>();
  await count(evals, "baseline", baseline);
  await count(evals, "candidate", candidate);
  const overall = new Pairs();
  const flipped: Flip[] = [];
  const results = [...evals].flatMap(([name, counts]) => compareEval(name, counts, overall, flipped));
  return {
    baseline: { run: baseline.run, target: baseline.target },
    candidate: { run: candidate.run, target: candidate.target },
    ...overall.difference(),
    results,
    flipped,
  };
}

/** Worse overall, or on one eval by a margin that still holds after allowing for how many were looked at. */
export const isRegression = ({ verdict, results }: Comparison): boolean =>
  verdict === "worse" ||
  results.some((each) => each.verdict === "worse" && each.pValue * results.length < SIGNIFICANCE);
