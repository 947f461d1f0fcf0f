import type { Moment, ReadModel } from "@tenure/contracts";
import {
  countsOf,
  type FoundTask,
  kinshipOf,
  type TaskFilter,
  type TaskRow,
  take,
  taskIn,
  taskRowOf,
  tasksOf,
} from "@tenure/projections";
import type { Task } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt } from "../fleet/at.ts";

export function observedRow({ machine }: ReadContext, id: string, task: Task, at: Moment | undefined): TaskRow {
  const row = taskRowOf(id, task);
  if (at || !row.owner || !task.owner) return row;
  return { ...row, observed: { ownerGone: machine.presenceOf(task.owner.process) === "gone" } };
}

/** Rows that also count their items, and name their parents. */
export function listedRows(context: ReadContext, view: ReadModel, found: readonly FoundTask[], at?: Moment): TaskRow[] {
  const parentIds = new Set(found.flatMap(({ task }) => task.spec.parent ?? []));
  const parents = new Map([...parentIds].map((id) => [id, taskIn(view, id)]));
  return found.map((each) => ({
    ...observedRow(context, each.id, each.task, at),
    ...countsOf(view, each),
    ...kinshipOf(each, parents.get(each.task.spec.parent ?? "")),
  }));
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
  const view = await fleetAt(context, at);
  return listedRows(context, view, take(tasksOf(view, filter), limit, offset), at);
}
