import { oneOf, type ReadModel, struct } from "@tenure/contracts";
import { currentStep, isFinal, TASK_STATUSES, type Task, TaskSpec } from "@tenure/workflow";
import * as t from "io-ts";
import type { FoundTask } from "./find.ts";
import { countItems, familyOf, ItemCounts, isRewoundItem, isSweep } from "./items.ts";

const orNull = t.union([t.string, t.null]);

export const TaskRow = struct(
  {
    task: t.string,
    status: oneOf(...TASK_STATUSES),
    /** The name of the first step that is not done. */
    step: orNull,
    stepsDone: t.number,
    stepCount: t.number,
    name: t.string,
    kind: TaskSpec.types[0].props.kind,
    user: t.string,
    parent: orNull,
    submittedAt: t.string,
    /** When it entered its status. */
    since: t.string,
    reason: orNull,
    /** Whether it is left to the workers. */
    detached: t.boolean,
    owner: t.union([t.type({ host: t.string, pid: t.number, user: t.string }), t.null]),
  },
  {
    /** What this process sees outside the log. A query about the past leaves it out. */
    observed: struct(
      { ownerGone: t.boolean },
      /** Only in a task's detail: why no process will run this detached task until a person acts. */
      { unattended: t.string },
    ),
    erased: t.boolean,
    /** Of the items of all its fan-outs. */
    counts: ItemCounts,
    /** What it works on, if it is an item of a sweep. */
    item: t.string,
    parentName: t.string,
    /** It is an item of a step that a rewind took back. */
    rewound: t.boolean,
  },
);
export type TaskRow = t.TypeOf<typeof TaskRow>;

export const TaskList = t.readonlyArray(TaskRow);

export function taskRowOf(id: string, task: Task): TaskRow {
  const owner = isFinal(task) ? undefined : task.owner?.process;
  return {
    task: id,
    status: task.status,
    step: currentStep(task)?.name ?? null,
    stepsDone: task.step,
    stepCount: task.spec.steps.length,
    name: task.spec.name,
    kind: task.spec.kind,
    user: task.submitter.name,
    parent: task.spec.parent ?? null,
    submittedAt: new Date(task.submittedAt).toISOString(),
    since: new Date(task.since).toISOString(),
    reason: task.reason ?? null,
    detached: task.detached,
    ...(task.content === "erased" && { erased: true }),
    ...(task.spec.item !== undefined && { item: task.spec.item }),
    owner: owner ? { host: owner.host, pid: owner.pid, user: owner.user } : null,
  };
}

export const countsOf = (view: ReadModel, found: FoundTask): Pick<TaskRow, "counts"> =>
  isSweep(found.task) ? { counts: countItems(familyOf(view, found).items) } : {};

export const kinshipOf = (found: FoundTask, parent: Task | undefined): Pick<TaskRow, "parentName" | "rewound"> =>
  parent ? { parentName: parent.spec.name, ...(isRewoundItem(found, parent) && { rewound: true }) } : {};
