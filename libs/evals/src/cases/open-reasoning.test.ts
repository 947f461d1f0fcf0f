import { expect, it } from "vitest";
import { OpenReasoning } from "./open-reasoning.ts";

const planned = { eval: "sums", target: "t", params: {} };
const cutOff = { text: "Is it 7", finishReason: "length" };
const cutOffInReasoning = { text: "", reasoning: "Is it 7", finishReason: "length" };

it.each([
  ["a lone closing tag", [{ text: "Hm</think>7" }, cutOff], true],
  ["plain answers", [{ text: "7" }, cutOff], false],
  ["nothing but cut-off text", [cutOff], false],
  ["nothing but cut-off reasoning", [cutOffInReasoning, cutOff], true],
  ["cut-off reasoning beside plain answers", [cutOffInReasoning, { text: "7" }], false],
])("decides what cut-off text is after %s", (_, replies, holds) => {
  const evidence = new OpenReasoning([{ name: "t" }]);
  for (const reply of replies) evidence.add(planned, reply);
  expect(evidence.holdsFor(planned)).toBe(holds);
});
