import { taskRowOf } from "@tenure/runtime/queries";
import type { Result } from "@tenure/runtime/workflows";
import type { JsonFlag } from "../../shell/flags.ts";
import { print, printJson, write } from "../../shell/output.ts";
import { nextMoves, standing } from "./wording.ts";

/** With --json, stdout is kept for the one document. */
export const echoFor =
  ({ json }: JsonFlag) =>
  (chunk: Uint8Array): void => {
    if (json) process.stderr.write(chunk);
    else write(chunk).catch(() => {});
  };

/** Prints how a task stands after a command. `more` joins its row in JSON. */
export function report({ id, task }: Result, { json }: JsonFlag, more: object = {}): Promise<void> {
  const row = taskRowOf(id, task);
  if (json) return printJson({ ...row, ...more });
  return print(standing(row), ...nextMoves(row, { inDoubt: task.inDoubt, hasDebts: task.debts.length > 0 }));
}
