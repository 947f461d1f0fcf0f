import { countsOf, taskRowOf } from "@tenure/projections";
import { waitForTasks } from "@tenure/queries";
import { ensureRunner } from "@tenure/worker";
import { isFinal, type Task } from "@tenure/workflow";
import { EXIT, exitCodeOfSignal } from "../../shell/exit.ts";
import type { JsonFlag } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { print, printJson, say } from "../../shell/output.ts";
import { withReader } from "../../shell/session.ts";
import { standing } from "./wording.ts";

/** What `tenure run` would have exited with. The log keeps that only in the words of the reason. */
function exitCodeOfCommand({ status, reason = "" }: Task): number | undefined {
  if (status !== "Failed") return undefined;
  const [, code, signal] = /^(?:exited with code (\d+)|killed by (SIG\w+))/.exec(reason) ?? [];
  if (signal) return exitCodeOfSignal(signal as NodeJS.Signals);
  if (code) return Number(code);
  return reason.startsWith("its time limit") ? EXIT.timeLimit : undefined;
}

function exitCodeOf(tasks: readonly Task[]): number {
  const [only] = tasks.length === 1 ? tasks : [];
  if (tasks.every(({ status }) => status === "Done")) return EXIT.ok;
  if (!tasks.every(isFinal)) return EXIT.incomplete;
  return (only?.spec.kind === "command" && exitCodeOfCommand(only)) || EXIT.failed;
}

export const wait: Handler<JsonFlag> = (typed, flags) =>
  withReader(flags, async (reader) => {
    await ensureRunner(reader, say);
    const ended = await waitForTasks(reader, typed);
    const rows = ended.map(({ id, task }) => ({ ...taskRowOf(id, task), ...countsOf(reader.state, { id, task }) }));
    await (flags.json ? printJson(rows) : print(...rows.map(standing)));
    return exitCodeOf(ended.map(({ task }) => task));
  });
