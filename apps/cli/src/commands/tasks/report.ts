import { countsOf, nextMoveOf, taskRowOf } from "@tenure/projections";
import type { Result, Runtime } from "@tenure/runner";
import type { JsonFlag } from "../../shell/flags.ts";
import { print, printJson, say, write } from "../../shell/output.ts";
import { linesOfMove, standing } from "./wording.ts";

const NEWLINE = 0x0a;

/** A job may end in the middle of a line. */
let isMidLine = false;

/** With --json, stdout is kept for the one document. */
export const echoFor =
  ({ json }: JsonFlag) =>
  (chunk: Uint8Array): Promise<unknown> => {
    if (json) return new Promise((done) => process.stderr.write(chunk, done));
    isMidLine = chunk.at(-1) !== NEWLINE;
    return write(chunk).catch(() => {});
  };

/** Prints how a task stands after a command. */
export function report({ state }: Runtime, { id, task, isRepeat }: Result, { json }: JsonFlag): Promise<void> {
  if (isRepeat) say("this request was made before, so nothing more was done");
  const row = { ...taskRowOf(id, task), ...countsOf(state, { id, task }) };
  if (json) return printJson(row);
  const moves = linesOfMove(nextMoveOf(row, task));
  return print(`${isMidLine ? "\n" : ""}${standing(row)}`, ...moves);
}
