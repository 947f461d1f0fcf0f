import { expect, it } from "vitest";
import { comparisonLines } from "./comparison.ts";

const scored = (passed: number, errored = 0) => ({ passed, failed: 0, errored, pending: 0 });
const figures = { pairs: 9, improved: 9, regressed: 0, difference: 1, pValue: 0.004, verdict: "better" };

it("gives no verdict on an eval that a side has mostly errored on, though it has scored most of its cases", () => {
  const resultOf = (name: string, candidate) => ({
    ...{ ...figures, eval: name, params: {} },
    cases: { baseline: scored(60), candidate },
  });
  const results = [resultOf("short", scored(60)), resultOf("long", scored(9, 51))];
  const lines = comparisonLines({ ...figures, baseline: scored(120), candidate: scored(69, 51), results });
  expect(lines.map(({ verdict }) => verdict)).toEqual(["better", "not ranked", "better"]);
});
