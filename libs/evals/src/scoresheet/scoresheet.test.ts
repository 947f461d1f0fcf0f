import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Matrix } from "../plan/index.ts";
import { Comparison, isRegression, regressionGate } from "../results/index.ts";
import { graded, rows, times } from "../results/rows.fixture.ts";
import { casesMatching, changedSamples, compare, markCase, newScoresheet } from "./index.ts";

const distinct = (values) => [...new Set(values)];

/** The target `t` of a run that planned these rows, with its samples in their order. */
function sideOf(run, settled) {
  const ids = distinct(settled.map(({ sample }) => sample));
  const shots = distinct(settled.flatMap(({ params }) => params.shots ?? []));
  const seen = new Map();
  const trialOf = ({ target, sample, params }) => {
    const key = `${target} ${sample} ${params.shots}`;
    return seen.set(key, (seen.get(key) ?? -1) + 1).get(key);
  };
  const numbered = settled.map((row) => ({ row, trial: trialOf(row) }));
  const trials = Math.max(...seen.values()) + 1;
  const targets = distinct(settled.map(({ target }) => target));
  const axes = shots.length > 0 ? { shots } : {};
  const sheet = newScoresheet([{ name: settled[0].eval, samples: ids.length, targets, axes, trials }]);
  const matrix = new Matrix(sheet.evals);
  const places = new Map(ids.map((id, place) => [id, place]));
  for (const { row, trial } of numbered.filter(({ row }) => row.outcome)) {
    const [block] = matrix.blocksOf(row.target);
    const variant = Math.max(0, shots.indexOf(row.params.shots));
    markCase(sheet, block, block.first + places.get(row.sample) * block.perSample + variant * trials + trial, row);
  }
  return { run, target: "t", sheet };
}

describe("a comparison", () => {
  const between = (baseline, candidate) => compare([sideOf("old", baseline), sideOf("new", candidate)]);

  it("pairs by sample id, and lists what flipped", () => {
    const candidate = [...rows("0 1 1 e 1").reverse(), ...rows("0 0 0", { target: "other" })];
    const comparison = between(rows("1 0 1 1"), candidate);
    expect(Comparison.is(comparison)).toBe(true);
    expect(comparison).toMatchObject({ pairs: 3, unpaired: 2, difference: 0, pValue: 1, verdict: "inconclusive" });
    expect(comparison.flipped).toEqual([
      { eval: "e", sample: "s0", params: {}, baseline: 1, candidate: 0 },
      { eval: "e", sample: "s1", params: {}, baseline: 0, candidate: 1 },
    ]);
  });

  it("finds six losses and no gain significant, but not five", () => {
    const before = rows("1 1 1 1 1 1 1");
    const after = rows("0 0 0 0 0 0 1");
    expect(between(before, after)).toMatchObject({ verdict: "worse", pValue: expect.closeTo(0.03125, 10) });
    expect(between(after, before)).toMatchObject({ verdict: "better", difference: 6 / 7 });
    expect(between(before, rows("0 0 0 0 0 1 1"))).toMatchObject({ verdict: "inconclusive" });
  });

  it("counts each side's cases in each result", () => {
    const side = (...words) => words.flatMap((each, shots) => rows(each, { params: { shots } }));
    expect(between(side("1 0 0", "0 0 0"), side("1 1 0", "1 e e")).results[1].cases).toEqual({
      baseline: { passed: 0, failed: 3, errored: 0, pending: 0 },
      candidate: { passed: 1, failed: 0, errored: 2, pending: 0 },
    });
  });

  it("counts a sample once, however many trials and axis values it has", () => {
    const side = (words) => [1, 2, 3].flatMap((shots) => rows(words, { params: { shots } }));
    const comparison = between(side("1111 1111"), side("0000 0011"));
    expect(comparison).toMatchObject({ pairs: 2, regressed: 2, difference: -0.75, verdict: "inconclusive" });
    expect(comparison.results).toHaveLength(3);
  });

  it("tests graded scores, though every case passes", () => {
    const comparison = between(graded(times(40, 1)), graded(times(40, 0.5)));
    expect(Comparison.is(comparison)).toBe(true);
    expect(comparison).toMatchObject({ difference: 0, verdict: "worse", meanScore: { difference: -0.5 } });
    expect(isRegression(comparison)).toBe(true);
    expect(between(graded(times(40, 0.5)), graded(times(40, 0.6)))).toMatchObject({ verdict: "better" });
  });

  it("weighs scores by how far they moved", () => {
    const before = graded(times(40, 0.9));
    expect(between(before, graded(times(20, 0.5, 0.91)))).toMatchObject({ verdict: "worse" });
    expect(between(before, graded(times(20, 0.8, 1)))).toMatchObject({ verdict: "inconclusive" });
    const few = between(before, graded([0.8, 0.7, 0.6, 0.5, 0.85, 0.75]));
    expect(few).toMatchObject({ verdict: "worse", pValue: 2 / 64 });
  });

  it("does not take an added scorer for a change in the model", () => {
    const failing = (score, scores) => graded(times(40, score), { outcome: "failed", scores });
    expect(between(failing(0, [{}]), failing(0.5, [{}, {}]))).toMatchObject({ verdict: "inconclusive" });
  });

  it("counts what each side had cut off or refused", () => {
    expect(between(rows("1 1", { refused: true }), rows("1 0", { cutOff: true }))).toMatchObject({
      baseline: { cutOff: 0, refused: 2 },
      candidate: { cutOff: 2, refused: 0 },
    });
  });

  it.each([
    ["1 1 1 1 1 1", 0, true, "passed"],
    ["0 0 0 0 0 0", 0, true, "failed"],
    ["0 0 0 0 0 0", 0, false, "passed"],
    ["0 0 0 0 0 0", 1, true, "incomplete"],
    ["e e e e e e", 6, false, "incomplete"],
  ])("gates a candidate of %s with %i left, failing on regression %s: %s", (words, left, strict, kind) => {
    const comparison = between(rows("1 1 1 1 1 1"), rows(words));
    expect(regressionGate([{ ...comparison, candidateCasesLeft: left }], strict).kind).toBe(kind);
  });

  it("has no figures for runs that share no sample", () => {
    expect(between(rows("1"), rows("1", { eval: "other" }))).toMatchObject({
      pairs: 0,
      difference: null,
      interval: null,
    });
  });
});

it("pairs long datasets by id, wherever they differ and whatever is pending", () => {
  const cut = fc.nat(2500);
  fc.assert(
    fc.property(cut, cut, cut, cut, (moved, to, pending, size) => {
      const before = rows(times(1250, "1", "0").join(" "));
      const after = before.slice(0, size + 1).map((row) => ({ ...row, outcome: "passed" }));
      after.splice(to, 0, ...after.splice(moved, 1));
      if (after[pending]) after[pending].outcome = undefined;
      const scored = new Set(after.filter(({ outcome }) => outcome).map(({ sample }) => sample));
      const gains = before.filter(({ sample, outcome }) => scored.has(sample) && outcome === "failed");
      const { pairs, unpaired, flipped } = compare([sideOf("old", before), sideOf("new", after)]);
      expect([pairs, unpaired]).toEqual([scored.size, 2500 - scored.size]);
      expect(flipped.map(({ sample }) => sample)).toEqual(gains.map(({ sample }) => sample));
    }),
    { numRuns: 15 },
  );
});

describe("the samples that changed", () => {
  const changes = (before, after, query = {}) =>
    changedSamples([sideOf("old", before), sideOf("new", after)], {
      direction: "worse",
      offset: 0,
      limit: 9,
      ...query,
    });

  it("come in pages, each with the trials that show the change", () => {
    const page = changes(rows("11 01 00 11"), rows("10 00 01 00"), { offset: 1, limit: 1 });
    expect(page).toMatchObject({ worse: 3, better: 1 });
    expect(page.samples).toMatchObject([{ sample: "s1", baseline: { rate: 0.5, case: 3 }, candidate: { case: 2 } }]);
    expect(changes(rows("11"), rows("10")).samples).toMatchObject([{ candidate: { case: 1 } }]);
  });

  it("include those whose score alone fell", () => {
    expect(changes(graded([0.9, 0.7]), graded([0.6, 0.7]))).toMatchObject({ worse: 1, samples: [{ sample: "s0" }] });
  });
});

it("finds cases by any of their marks", () => {
  const own = rows("1 0 e 0").map((row, index) => ({ ...row, group: index < 2 ? "a" : "b", cutOff: index === 3 }));
  const { sheet } = sideOf("r", [...own, ...rows("0 1", { target: "u" })]);
  const found = (filter) => [...casesMatching(sheet, filter)];
  expect(found({})).toEqual([0, 1, 2, 3, 4, 5]);
  expect(found({ outcome: "failed" })).toEqual([1, 3, 4]);
  expect(found({ outcome: "failed", flag: "cut-off" })).toEqual([3]);
  expect(found({ group: "a", target: "t" })).toEqual([0, 1]);
  expect([found({ sample: "s1" }), found({ sample: "s" }), found({ eval: "other" })]).toEqual([[1, 5], [], []]);
});
