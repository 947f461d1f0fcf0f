import * as E from "fp-ts/lib/Either.js";
import { describe, expect, it } from "vitest";
import { caseIn, countCases, Matrix, selectEvals, selectSamples } from "./index.ts";

const planned = (changes = {}) => ({ name: "e", samples: 1, targets: ["t"], axes: {}, trials: 1, ...changes });

function casesOf(evals) {
  const matrix = new Matrix(evals);
  return Array.from({ length: matrix.size }, (_, number) => {
    const block = matrix.blockAt(number);
    return caseIn(block, number, `s${Math.floor((number - block.first) / block.perSample)}`);
  });
}

describe("a case (rule 1)", () => {
  it("has a key with axes sorted by name, and an index only if it has several trials", () => {
    expect(casesOf([planned()]).map(({ key }) => key)).toEqual(["e/s0@t"]);
    expect(casesOf([planned({ axes: { z: [true], a: [1, "x"] }, trials: 2 })]).map(({ key }) => key)).toEqual([
      "e/s0@t[a=1,z=true]#0",
      "e/s0@t[a=1,z=true]#1",
      "e/s0@t[a=x,z=true]#0",
      "e/s0@t[a=x,z=true]#1",
    ]);
  });

  it("gets the seed plus its trial, or none", () => {
    const seeds = casesOf([planned({ trials: 3, seed: 40 }), planned({ trials: 2 })]).map(({ seed }) => seed);
    expect(seeds).toEqual([40, 41, 42, undefined, undefined]);
  });

  it("is told apart from another with the same key", () => {
    const [first, second] = casesOf([
      planned({ name: "a/s0@b", targets: ["c"] }),
      planned({ name: "a", targets: ["b/s0@c"] }),
    ]);
    expect(first.key).toBe(second.key);
    expect([first.number, second.number]).toEqual([0, 1]);
  });
});

describe("the matrix", () => {
  it("holds every combination once", () => {
    const evals = [
      planned({ samples: 3, targets: ["t", "u"], axes: { a: [1, 2], b: [1, 2, 3] }, trials: 2 }),
      planned({ name: "empty", samples: 0 }),
      planned({ name: "f", samples: 5 }),
    ];
    expect(new Set(casesOf(evals).map(({ key }) => key)).size).toBe(77);
    expect(countCases(evals)).toBe(77);
    expect(new Matrix(evals).groups().reduce((sum, { cases }) => sum + cases, 0)).toBe(77);
  });

  it("is never expanded", () => {
    const matrix = new Matrix([planned({ samples: 10_000_000, targets: ["t", "u"], trials: 5 })]);
    expect(caseIn(matrix.blockAt(99_999_999), 99_999_999, "last").key).toBe("e/last@u#4");
  });
});

describe("a selection", () => {
  const evals = [
    planned({ targets: ["gpt-a", "gpt-b", "x,y", "a.b"], axes: { shots: [0, 5, 50] } }),
    planned({ name: "f" }),
  ];
  const select = (selection) => E.toUnion(selectEvals(evals, selection));

  it.each([
    [["gpt-*"], ["gpt-a", "gpt-b"]],
    [["*-?"], ["gpt-a", "gpt-b"]],
    [["gpt-a, a.b"], ["gpt-a", "a.b"]],
    [
      ["x,y", "*b"],
      ["gpt-b", "x,y", "a.b"],
    ],
  ])("takes the globs %j", (targets, chosen) => {
    expect(select({ targets })[0].targets).toEqual(chosen);
  });

  it("narrows an axis, and sets trials and seed", () => {
    expect(select({ evals: ["e"], axes: { shots: ["5"] }, trials: 3, seed: 0 })).toMatchObject([
      { axes: { shots: [5] }, trials: 3, seed: 0 },
    ]);
  });

  it.each([
    [{ targets: ["gpt-a,gtp-b"] }, 'No target matches "gtp-b". Choose from: gpt-a, gpt-b, x,y, a.b, t.'],
    [{ evals: ["g"] }, 'No eval matches "g". Choose from: e, f.'],
    [{ axes: { shot: ["5"] } }, 'There is no axis "shot". Choose from: shots.'],
    [{ axes: { shots: ["6"] } }, 'No value of the axis shots matches "6". Choose from: 0, 5, 50.'],
  ])("refuses %j with the choices", (selection, message) => {
    expect(select(selection)).toBe(message);
  });

  it("limits the samples that fit, and reads no further", async () => {
    function* endless() {
      for (let index = 0; ; index++) yield { id: `q${index}`, index, fields: {}, tags: index % 2 ? ["odd"] : [] };
    }
    const ids = [];
    for await (const { id } of selectSamples(endless(), { samples: ["q1*"], tags: ["odd", "rare"], limit: 3 }))
      ids.push(id);
    expect(ids).toEqual(["q1", "q11", "q13"]);
  });
});
