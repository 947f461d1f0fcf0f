import { describe, expect, it } from "vitest";
import { Matrix } from "../plan/index.ts";
import { anytimeMargin, anytimePValue } from "../statistics/index.ts";
import { SequentialComparisons } from "./stopping.ts";

function randomFrom(seed: number) {
  let state = Math.imul(seed + 1, 2654435761);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Runs samples in their order until no target is needed. A sample's trials all come out alike. */
function play(rates: number[], { samples = 300, trials = 1, seed = 0, margin = undefined } = {}) {
  const targets = rates.map((_, index) => `t${index}`);
  const matrix = new Matrix([{ name: "e", samples, targets, axes: {}, trials }]);
  const comparisons = new SequentialComparisons(matrix, { baseline: "t0", seed, margin });
  const random = randomFrom(seed);
  for (const sample of comparisons.order) {
    for (const [index, { first, target }] of matrix.blocks.entries()) {
      const outcome = random() < rates[index] ? "passed" : "failed";
      if (!comparisons.needs(target)) continue;
      for (let trial = 0; trial < trials; trial++) comparisons.add(first + sample * trials + trial, outcome);
    }
  }
  return comparisons.result.comparisons;
}

describe("with no true difference, at most 5% of 2,000 runs decide", () => {
  it.each([
    ["one comparison", [0.5, 0.5], 1],
    ["three comparisons, with trials that repeat each other", [0.3, 0.3, 0.3, 0.3], 3],
  ])("for %s", (_, rates, trials) => {
    const runs = Array.from({ length: 2000 }, (_, seed) => play(rates, { seed, trials, samples: 150 }));
    expect(runs.filter((run) => run.some(({ verdict }) => verdict !== "inconclusive")).length).toBeLessThanOrEqual(100);
  });
});

it("decides each comparison by itself, and goes on with the others", () => {
  const [better, worse, same] = play([0.5, 1, 0, 0.5]);
  expect([better.verdict, worse.verdict, same]).toMatchObject([
    "better",
    "worse",
    { verdict: "inconclusive", pairs: 300 },
  ]);
  expect(Math.max(better.pairs, worse.pairs)).toBeLessThan(60);
  expect(better.pValue).toBeLessThan(0.05);
});

it("stops once the difference lies within the margin", () => {
  const [{ verdict, interval, pairs }] = play([1, 1], { margin: 0.05 });
  expect([verdict, interval[0] >= -0.05, interval[1] <= 0.05, pairs < 300]).toEqual(["equivalent", true, true, true]);
});

it("takes in no sample before those that were drawn ahead of it", () => {
  const matrix = new Matrix([{ name: "e", samples: 100, targets: ["a", "b"], axes: {}, trials: 1 }]);
  const comparisons = new SequentialComparisons(matrix, { baseline: "a", seed: 1 });
  const settle = (sample, outcome) => [comparisons.add(sample, "failed"), comparisons.add(100 + sample, outcome)];
  for (const sample of comparisons.order.slice(1)) settle(sample, "passed");
  expect(comparisons.result.comparisons).toMatchObject([{ pairs: 0 }]);
  settle(comparisons.order[0], "errored");
  expect(comparisons.result.comparisons).toMatchObject([{ verdict: "better" }]);
});

it.each([
  [{ b: "skipped" }, ["a", "c"], ["c"]],
  [{ b: "stopped", c: "stopped" }, [], ["b", "c"]],
  [{ a: "stopped" }, [], ["b", "c"]],
  [{ a: "skipped" }, ["b", "c"], []],
  [{ b: "skipped", c: "skipped" }, ["a"], []],
] as const)("with %j, needs %j and reports on %j", (absent, needed, reported) => {
  const targets = ["a", "b", "c"];
  const matrix = new Matrix([{ name: "e", samples: 100, targets, axes: {}, trials: 1 }]);
  const comparisons = new SequentialComparisons(matrix, { baseline: "a", seed: 1 });
  for (const [target, why] of Object.entries(absent)) comparisons.leaveOut(target, why);
  expect(targets.filter((target) => !(target in absent) && comparisons.needs(target))).toEqual(needed);
  expect(comparisons.result.comparisons.map(({ target }) => target)).toEqual(reported);
});

it("gives the p-value at which an anytime interval just reaches a gap", () => {
  expect(anytimePValue(80, anytimeMargin(80, 0.03))).toBeCloseTo(0.03);
});
