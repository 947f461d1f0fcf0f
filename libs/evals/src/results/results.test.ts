import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { countCase, newTally, rankTargets, Summary, summaryOfTally } from "./index.ts";
import { graded, rows, times } from "./rows.fixture.ts";

const group = (cases, trials = 1, more = {}) => ({ eval: "e", target: "t", params: {}, cases, trials, ...more });

function summarise(plan, settled, notes?) {
  const tally = newTally(plan);
  for (const row of settled) countCase(tally, row);
  return summaryOfTally(tally, "r", notes);
}

describe("a tally", () => {
  it("counts the cases that were cut off or refused", () => {
    const settled = [...rows("1 0", { cutOff: true }), ...rows("0", { refused: true, sample: "x" })];
    const counts = { passed: 1, failed: 2, cutOff: 2, refused: 1 };
    expect(summarise([group(3)], settled)).toMatchObject({ totals: counts, results: [counts], targets: [counts] });
  });

  it("pools a metric over the scored cases, each by its denominator", () => {
    const part = (numerator, denominator) => ({ scores: [{ metrics: { followed: { numerator, denominator } } }] });
    const settled = [...rows("1", part(1, 1)), ...rows("0", part(1, 3)), ...rows("e", part(9, 9))];
    expect(summarise([], settled).results[0].metrics).toEqual({ followed: 0.5 });
    expect(summarise([], rows("1", part(0, 0))).results[0]).not.toHaveProperty("metrics");
  });

  it("gives graded scores a mean, and an interval that repeated trials do not narrow", () => {
    const settled = graded(times(100, 0.5, 0.9));
    const [once] = summarise([group(200)], settled).results;
    // 1.96 standard errors of 0.2 / √200 are 0.028.
    const scoreInterval = [expect.closeTo(0.672, 2), expect.closeTo(0.728, 2)];
    expect(once).toMatchObject({ passRate: 1, meanScore: 0.7, scoreInterval, graded: true });
    const [twice] = summarise([group(400, 2)], [...settled, ...settled]).results;
    expect(twice.scoreInterval).toEqual(once.scoreInterval);
    const [low, high] = summarise([group(40)], graded(times(40, 0.5))).results[0].scoreInterval;
    expect([low < 0.5, high > 0.5]).toEqual([true, true]);
  });

  it("takes an eval for graded on every target, if it is on one", () => {
    const settled = [...graded([0.5]), ...graded([1], { target: "best" }), ...graded([1], { eval: "plain" })];
    expect(summarise([], settled).results.map((result) => result.graded)).toEqual([true, true, undefined]);
  });

  it("keeps errored and pending cases out of the pass rate, and counts them", () => {
    const spent = { usage: { inputTokens: 5, outputTokens: 2 }, costUsd: 0.1, judgeCostUsd: 0.2 };
    const summary = summarise([group(6)], rows("1 0 0 e", spent));
    expect(Summary.is(summary)).toBe(true);
    expect(summary.status).toBe("incomplete");
    expect(summary.totals).toEqual({
      ...{ cases: 6, passed: 1, failed: 2, errored: 1, skipped: 0, pending: 2 },
      ...{ cutOff: 0, refused: 0, reused: 0, inputTokens: 20, outputTokens: 8, costUsd: 1.2 },
    });
    expect(summary.results).toMatchObject([
      { passRate: 1 / 3, interval: [expect.closeTo(0.0615, 4), expect.closeTo(0.7923, 4)] },
    ]);
  });

  it("is complete when only a skipped target's cases are left", () => {
    const notes = new Map([["off", { note: "KEY is not set.", skipped: true }]]);
    const summary = summarise([group(2, 1, { target: "off" }), group(2)], rows("1 0"), notes);
    expect(summary.status).toBe("complete");
    expect(summary.targets).toMatchObject([
      { target: "off", skipped: 2, passRate: null, note: "KEY is not set." },
      { target: "t", passRate: 0.5 },
    ]);
  });

  it("gives the same clustered figures in whatever order the cases settle", () => {
    const settled = rows("1111 1110 0000 100e 11 0101 1111 0001", { costUsd: 0.1 });
    const summary = summarise([group(32, 4)], settled);
    expect(summary.results[0].interval).toEqual([expect.closeTo(0.323937, 6), expect.closeTo(0.807267, 6)]);
    expect(Object.keys(summary.results[0].passAtK)).toEqual(["1", "2", "3", "4"]);
    expect(summary.results[0].passAtK[2]).toBeCloseTo(0.75, 10);
    fc.assert(
      fc.property(fc.shuffledSubarray(settled, { minLength: settled.length }), (shuffled) => {
        expect(summarise([group(32, 4)], shuffled)).toEqual(summary);
      }),
    );
  });

  it("tells groups apart by their values, whatever the order of the axes", () => {
    const plan = [group(1, 1, { params: { a: 1, b: 2 } }), group(1, 1, { params: { a: "1", b: 2 } })];
    expect(summarise(plan, rows("1", { params: { b: 2, a: 1 } })).results).toMatchObject([
      { passed: 1 },
      { pending: 1 },
    ]);
  });
});

describe("a ranking", () => {
  const ranks = (settled) => rankTargets(summarise([], settled)).map(({ target, rank }) => [target, rank]);
  const of = (target, words, more = {}) => rows(words, { target, ...more });

  it("shares a place between equals, and gives none to a target that errored on half of its cases", () => {
    const settled = [of("broken", "1 1 e e"), of("low", "1 0 0 0"), of("a", "1 1 0 e"), of("b", "0 1 1 e")].flat();
    expect(ranks(settled)).toEqual([
      ["a", 1],
      ["b", 1],
      ["low", 3],
      ["broken", undefined],
    ]);
  });

  it("gives no place to a target that errored on one whole eval", () => {
    const settled = [
      of("a", "1 1 1"),
      of("b", "1 1 1"),
      of("a", "e", { eval: "hard" }),
      of("b", "0", { eval: "hard" }),
    ];
    expect(ranks(settled.flat())).toEqual([
      ["b", 1],
      ["a", undefined],
    ]);
  });

  it("is not made of targets that ran different evals", () => {
    expect(ranks([...of("a", "0"), ...of("b", "1", { eval: "easy" })])).toEqual([
      ["a", undefined],
      ["b", undefined],
    ]);
  });
});
