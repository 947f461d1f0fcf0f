import type { Moment } from "@tenure/contracts";
import { type TaskFilter, type TaskRow, take, taskRowOf, tasksOf } from "@tenure/projections";
import type { Task } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt } from "../fleet/at.ts";

export function observedRow({ machine }: ReadContext, id: string, task: Task, at: Moment | undefined): TaskRow {
  const row = taskRowOf(id, task);
  if (at || !row.owner || !task.owner) return row;
  return { ...row, observed: { ownerGone: machine.presenceOf(task.owner.process) === "gone" } };
}

export interface TaskQuery extends TaskFilter {
  readonly at?: Moment | undefined;
  readonly offset?: number | undefined;
  readonly limit?: number | undefined;
}

/** A page of the tasks that are not deleted, the latest submitted first. By default, all of them. */
export async function tasks(
  context: ReadContext,
  { at, offset, limit, ...filter }: TaskQuery = {},
): Promise<TaskRow[]> {
  const page = take(tasksOf(await fleetAt(context, at), filter), limit, offset);
  return page.map(({ id, task }) => observedRow(context, id, task, at));
}
