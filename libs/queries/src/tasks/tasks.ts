import type { Moment } from "@tenure/contracts";
import { type TaskRow, taskRowOf, tasksOf } from "@tenure/projections";
import type { Task } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt } from "../fleet/at.ts";

export function observedRow({ machine }: ReadContext, id: string, task: Task, at: Moment | undefined): TaskRow {
  const row = taskRowOf(id, task);
  if (at || !row.owner || !task.owner) return row;
  return { ...row, observed: { ownerGone: machine.presenceOf(task.owner.process) === "gone" } };
}

/** Every task that is not deleted, the latest submitted first. */
export async function tasks(context: ReadContext, at?: Moment): Promise<TaskRow[]> {
  return tasksOf(await fleetAt(context, at)).map(([id, task]) => observedRow(context, id, task, at));
}
