import { type Moment, streamProjection } from "@tenure/contracts";
import {
  countItems,
  type FoundTask,
  familyOf,
  isSweep,
  itemRowOf,
  kinshipOf,
  nextMoveOf,
  resolveTask,
  statusOf,
  stepsOf,
  type TaskDetail,
  type TaskHistory,
  type TaskRow,
  taskHistoryOf,
  taskIn,
} from "@tenure/projections";
import { awaitsWorker, priorityOf, taskAggregate } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt } from "../fleet/at.ts";
import { FleetQuery } from "../past/fleet-query.ts";
import { observedRow } from "./tasks.ts";
import { unattendedTasks } from "./unattended.ts";

export const historyOfTask = ({ log }: ReadContext, id: string, position: number): Promise<TaskHistory> =>
  taskHistoryOf(log.replay(streamProjection(taskAggregate, id)).advance({ position }));

/** The log has the reason of when it began to wait. The queue has that of the moment. */
async function placeInQueue(context: ReadContext, { id, task }: FoundTask, at?: Moment): Promise<TaskDetail["queue"]> {
  if (task.status !== "Waiting") return undefined;
  const { fleetState, logged, live } = await FleetQuery.open(context, at);
  const { waiting } = statusOf(fleetState, live ?? logged);
  const index = waiting.findIndex((waiter) => waiter.task === id);
  const { reason, expectedStart = null } = waiting[index] ?? {};
  return reason === undefined ? undefined : { place: index + 1, length: waiting.length, reason, expectedStart };
}

/** Without `withItems`, a sweep's items are only counted, and none of their tasks is read. */
export async function taskDetail(
  context: ReadContext,
  typed: string,
  at?: Moment,
  { withItems = true } = {},
): Promise<TaskDetail> {
  const view = await fleetAt(context, at);
  const found = resolveTask(view, context.log.key, typed);
  const { id, task } = found;
  const rowsOf = (ids: readonly string[]): TaskRow[] =>
    ids
      .flatMap((other) => {
        const state = taskIn(view, other);
        return state && !state.deleted ? { id: other, task: state } : [];
      })
      .sort((a, b) => a.task.position - b.task.position)
      .map((other) => observedRow(context, other.id, other.task, at));
  const { items, others } = familyOf(view, found);
  const parent = task.spec.parent === undefined ? undefined : taskIn(view, task.spec.parent);
  const row = { ...observedRow(context, id, task, at), ...kinshipOf(found, parent) };
  const mayBeUnattended = !at && (awaitsWorker(task) || row.observed?.ownerGone);
  const unattended = mayBeUnattended && unattendedTasks(context).find((each) => each.task === id)?.reason;
  const detail = {
    ...row,
    ...(isSweep(task) && { counts: countItems(items) }),
    cwd: task.spec.cwd,
    priority: priorityOf(task),
    after: task.spec.after ?? [],
    predecessors: rowsOf(task.spec.after ?? []),
    deleted: task.deleted,
    inDoubt: task.inDoubt,
    compensationsDue: task.pendingCompensations.map(({ step }) => task.spec.steps[step]?.name ?? ""),
    placements: task.placements,
    steps: stepsOf(task, items, withItems ? (item) => itemRowOf(view, task, item) : undefined),
    children: withItems
      ? rowsOf([...others, ...items.flatMap((item) => item.task ?? [])])
      : rowsOf(others).filter(({ item }) => item === undefined),
    ...(unattended && { observed: { ownerGone: false, ...row.observed, unattended } }),
    next: nextMoveOf(row, task, parent),
  };
  const { attempts, rewinds } = await historyOfTask(context, id, view.position);
  return { ...detail, attempts, rewinds, queue: await placeInQueue(context, found, at) };
}
