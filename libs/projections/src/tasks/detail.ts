import { describeNeeds } from "@tenure/claims";
import { oneOf, Placement, Strings, struct } from "@tenure/contracts";
import { actionOf, childrenAt, Join, StepKind, TASK_STATUSES, type Task } from "@tenure/workflow";
import * as t from "io-ts";
import { nullable } from "../fleet/as-of.ts";
import { Attempt, Rewind } from "./attempts.ts";
import { countItems, type Item, ItemCounts, ItemRow } from "./items.ts";
import { TaskList, TaskRow } from "./rows.ts";
import { NextMove } from "./wording.ts";

export const StepDetail = struct(
  { name: t.string, kind: StepKind, status: oneOf("Pending", ...TASK_STATUSES), children: Strings },
  {
    command: Strings,
    eval: t.string,
    join: Join,
    compensate: Strings,
    output: t.string,
    /** In words. */
    needs: t.string,
    preemptible: t.boolean,
    counts: ItemCounts,
    items: t.readonlyArray(ItemRow),
  },
);
export type StepDetail = t.TypeOf<typeof StepDetail>;

export const TaskDetail = t.intersection([
  TaskRow,
  t.type({
    cwd: t.string,
    priority: t.number,
    after: Strings,
    /** The tasks that `after` names. */
    predecessors: TaskList,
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
  t.partial({
    /** While it waits for units, as `status` gives it. The first `place` is 1. */
    queue: t.type({ place: t.number, length: t.number, reason: t.string, expectedStart: nullable(t.string) }),
    next: NextMove,
  }),
]);
export type TaskDetail = t.TypeOf<typeof TaskDetail>;

/** Without `rowOf`, a fan-out has only its counts. */
export const stepsOf = (task: Task, allItems: readonly Item[], rowOf?: (item: Item) => ItemRow): StepDetail[] =>
  task.spec.steps.map((step, index) => {
    const action = actionOf(step);
    const result = task.results[index];
    const unfinished = index === task.step && task.status !== "Submitted" ? task.status : "Pending";
    const items = step.fanOut && allItems.filter((item) => item.step === index);
    return {
      name: step.name,
      kind: action.kind ?? "pure",
      status: result ? "Done" : unfinished,
      children: items && !rowOf ? [] : childrenAt(task, index),
      command: action.run,
      eval: action.eval,
      join: step.fanOut?.join,
      compensate: action.compensate,
      output: items && !rowOf ? undefined : result?.output,
      needs: action.needs && describeNeeds(action.needs),
      preemptible: action.preemptible,
      ...(items && { counts: countItems(items), items: rowOf && items.map(rowOf) }),
    };
  });
