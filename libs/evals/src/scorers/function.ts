import * as t from "io-ts";
import { asText, type ModuleScorer } from "../suite/index.ts";
import { type Answered, type FunctionInput, shortened, unscored, type Verdict } from "./verdict.ts";

export function functionInput({ options = {} }: ModuleScorer, { sample, call, reply }: Answered): FunctionInput {
  const { text, ...measured } = reply;
  return { ...call, ...measured, response: text, id: sample.id, expected: sample.expected, options };
}

const Returned = t.partial({
  pass: t.boolean,
  score: t.refinement(t.number, (n) => n >= 0 && n <= 1),
  reason: t.string,
});

const PASS_MARK = 0.5;

/** One's own function returns true or false, a score from 0 to 1, or `{ pass, score, reason }`. */
export function readReturned(returned: unknown): Verdict {
  const result =
    typeof returned === "object" ? returned : { [typeof returned === "number" ? "score" : "pass"]: returned };
  if (!Returned.is(result) || (result.pass === undefined && result.score === undefined)) {
    const shown = shortened(asText(returned), 80) || "nothing";
    return unscored(
      `The function returned ${shown}. Return true, false, a score from 0 to 1, or { pass, score, reason }.`,
    );
  }
  const value = result.score ?? (result.pass ? 1 : 0);
  const outcome = (result.pass ?? value >= PASS_MARK) ? "passed" : "failed";
  return { outcome, value, reason: shortened(result.reason ?? `The function gave ${value}.`, 2000) };
}
