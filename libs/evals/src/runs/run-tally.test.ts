import fc from "fast-check";
import { expect, it } from "vitest";
import { casesMatching } from "../scoresheet/index.ts";
import { newRunTally, runAggregate, summaryOfRun, tallyRecords } from "./index.ts";

const plan = { name: "p", threshold: 1, evals: [{ name: "e", samples: 3, targets: ["t", "u"], axes: {}, trials: 2 }] };
const reply = (ms) => ({ text: "7", latencyMs: ms, costUsd: ms / 8, usage: { inputTokens: ms, outputTokens: 1 } });

/** What a resume may replace, and then how the case may end. */
const erred = fc
  .nat(9)
  .chain((n) =>
    fc.constantFrom(
      { outcome: "errored", error: `HTTP ${n}` },
      { outcome: "errored", error: "The judge failed.", reply: { ...reply(n), finishReason: "length" } },
      { reply: reply(n) },
    ),
  );
const ended = fc.constantFrom([], [{ outcome: "passed", reply: reply(4) }], [{ outcome: "failed", reply: reply(8) }]);
const story = fc.tuple(fc.array(erred, { maxLength: 3 }), ended).map((parts) => parts.flat());

function figuresOf(stories) {
  let tally = newRunTally(plan);
  for (const [number, records] of stories.entries()) {
    const sample = `s${Math.floor((number % 6) / 2)}`;
    for (const each of records) tallyRecords(tally, [{ case: number, key: "k", sample, attempts: 1, ...each }]);
    tally = structuredClone(tally);
  }
  const found = ["errored", "passed", undefined].map((outcome) => casesMatching(tally.sheet, { outcome }));
  return { summary: summaryOfRun(tally, "r", { ...runAggregate.initial, plan }), found };
}

it("counts each case's latest record alone, and outlasts a snapshot", () => {
  fc.assert(
    fc.property(fc.array(story, { maxLength: 12 }), (stories) => {
      expect(figuresOf(stories)).toEqual(figuresOf(stories.map((records) => records.slice(-1))));
    }),
  );
});
