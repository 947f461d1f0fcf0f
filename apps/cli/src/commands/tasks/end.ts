import { updateTask } from "@tenure/commands";
import { plural, printable, shortId, TenureError } from "@tenure/contracts";
import { outputFiles } from "@tenure/host";
import { type FoundTask, type TaskRow, taskRowOf } from "@tenure/projections";
import { tasks } from "@tenure/queries";
import { cancelAndStop, deleteTask, type Runtime, stopFamily, type TaskEnding } from "@tenure/runner";
import { cancel as cancelWith, taskAggregate } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { EXIT } from "../../shell/exit.ts";
import type { JsonFlag } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { print, printJson, say } from "../../shell/output.ts";
import { withExisting } from "../../shell/session.ts";
import { filterOf, namedTasks, type SelectionFlags } from "./select.ts";

const rowOf = ({ id, task, children }: TaskEnding): object => ({ ...taskRowOf(id, task), children });

function sentence(verb: string, { id, task, children }: TaskEnding): string {
  const others = children.length > 0 ? `, and ${plural(children.length, "child task")}` : "";
  return printable(`${verb} task ${shortId(id)} (${task.spec.name})${others}.`);
}

function sayProblems(endings: readonly TaskEnding[]): number {
  const problems = endings.flatMap((ending) => ending.problems);
  problems.forEach(say);
  return problems.length > 0 ? EXIT.incomplete : EXIT.ok;
}

async function conclude(verb: string, ending: TaskEnding, { json }: JsonFlag): Promise<number> {
  await (json ? printJson(rowOf(ending)) : print(sentence(verb, ending)));
  return sayProblems([ending]);
}

interface CancelFlags extends JsonFlag, SelectionFlags {
  readonly reason?: string;
}

/** Those that wait go first, so that none starts on the units of one that was running. One refusal stops no other. */
async function cancelAll(runtime: Runtime, rows: readonly TaskRow[], flags: CancelFlags): Promise<number> {
  const cancelled: FoundTask[] = [];
  let code: number = EXIT.ok;
  const command = cancelWith(flags.reason ?? `cancelled by ${runtime.machine.self.user}`);
  async function cancelOne({ task }: TaskRow): Promise<void> {
    const result = await updateTask(runtime, task, command)();
    if (E.isRight(result)) return void cancelled.push(result.right);
    say(`Task ${shortId(task)}: ${result.left.message}`);
    code = EXIT.failed;
  }
  await Promise.all(rows.filter(({ status }) => status !== "Running").map(cancelOne));
  await Promise.all(rows.filter(({ status }) => status === "Running").map(cancelOne));
  const stopping = cancelled.map((found) =>
    found.task.ousted || found.task.children.length > 0
      ? stopFamily(runtime, found, "its parent was cancelled")
      : { ...found, children: [], problems: [] },
  );
  const endings = await Promise.all(stopping);
  if (flags.json) await printJson(endings.map(rowOf));
  else await print(...(rows.length > 0 ? endings.map((each) => sentence("Cancelled", each)) : ["No task matches."]));
  return code || sayProblems(endings);
}

export const cancel: Handler<CancelFlags> = (ids, flags) =>
  withExisting(flags, async (runtime) => {
    const isFiltered = Boolean(flags.user || flags.state);
    if (ids.length === 0 && !isFiltered) throw new TenureError("input", "Name some tasks, or pass --user or --state.");
    if (ids[0] !== undefined && ids.length === 1 && !isFiltered)
      return conclude("Cancelled", await cancelAndStop(runtime, ids[0], flags.reason), flags);
    if (ids.length > 0) return cancelAll(runtime, await namedTasks(runtime, ids, flags), flags);
    const rows = await tasks(runtime, { ...filterOf(flags), levels: ["top"], hasEnded: false });
    const isMeant = ({ task }: TaskRow): boolean =>
      !!flags.user || runtime.state.peek(taskAggregate, task)?.submitter.key === runtime.log.key;
    return cancelAll(runtime, rows.filter(isMeant), flags);
  });

export const remove: Handler<JsonFlag> = ([task = ""], flags) =>
  withExisting(flags, async (runtime) =>
    conclude("Deleted", await deleteTask(runtime, task, outputFiles(runtime.home)), flags),
  );
