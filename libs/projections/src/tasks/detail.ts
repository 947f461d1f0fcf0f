import { oneOf, Placement, Strings, struct } from "@tenure/contracts";
import { actionOf, Join, StepKind, TASK_STATUSES, type Task } from "@tenure/workflow";
import * as t from "io-ts";
import { Attempt, Rewind } from "./attempts.ts";
import { countItems, ItemCounts, ItemRow, itemRowsOf } from "./items.ts";
import { TaskList, TaskRow } from "./rows.ts";

export const StepDetail = struct(
  { name: t.string, kind: StepKind, status: oneOf("Pending", ...TASK_STATUSES), children: Strings },
  {
    command: Strings,
    eval: t.string,
    join: Join,
    compensate: Strings,
    output: t.string,
    counts: ItemCounts,
    items: t.readonlyArray(ItemRow),
  },
);
export type StepDetail = t.TypeOf<typeof StepDetail>;

export const TaskDetail = t.intersection([
  TaskRow,
  t.type({
    cwd: t.string,
    after: Strings,
    deleted: t.boolean,
    /** The current step is side-effecting, and its result is unknown. */
    inDoubt: t.boolean,
    /** The steps whose compensations have yet to run, in the order that they will. */
    compensationsDue: Strings,
    placements: t.readonlyArray(Placement),
    steps: t.readonlyArray(StepDetail),
    /** Oldest first, with those that a rewind took back. */
    attempts: t.readonlyArray(Attempt),
    rewinds: t.readonlyArray(Rewind),
    children: TaskList,
  }),
]);
export type TaskDetail = t.TypeOf<typeof TaskDetail>;

export const stepsOf = (task: Task, family: ReadonlyMap<string, Task>): StepDetail[] =>
  task.spec.steps.map((step, index) => {
    const action = actionOf(step);
    const result = task.results[index];
    const isCurrent = index === task.step;
    const unfinished = isCurrent && task.status !== "Submitted" ? task.status : "Pending";
    const children = result?.children ?? (isCurrent ? task.children : []);
    const items = step.fanOut && itemRowsOf(task, step.fanOut, children, family);
    return {
      name: step.name,
      kind: action.kind ?? "pure",
      status: result ? "Done" : unfinished,
      children,
      command: action.run,
      eval: action.eval,
      join: step.fanOut?.join,
      compensate: action.compensate,
      output: result?.output,
      ...(items && { counts: countItems(items), items }),
    };
  });
