import type { ReadModel } from "@tenure/contracts";
import { isFinal, TASK_STATUSES, type Task, type TaskStatus, taskAggregate } from "@tenure/workflow";
import { liveTasks } from "../fleet/live.ts";
import { LISTS, type ListEntry, listsOf, scan, TASK_LEVELS, TASK_TABLES, type TaskLevel, wordsOf } from "./lists.ts";

export interface FoundTask {
  readonly id: string;
  readonly task: Task;
}

/** One task by its whole id, even if it was deleted. */
export function taskIn(view: ReadModel, id: string): Task | undefined {
  const live = view.peek(taskAggregate, id);
  if (live) return live;
  const [row] = view.rows({ table: TASK_TABLES.tasks, keyPrefix: id, limit: 1 });
  return row?.key === id ? (row.value as Task) : undefined;
}

/** The live tasks whose id starts with `prefix`, and up to `limit` that have ended, deleted or not. */
export function tasksWithPrefix(view: ReadModel, prefix: string, limit: number): FoundTask[] {
  const ended = view.rows({ table: TASK_TABLES.tasks, keyPrefix: prefix, limit });
  const live = liveTasks(view).filter(([id]) => id.startsWith(prefix));
  const byId = new Map([...ended.map(({ key, value }) => [key, value as Task] as const), ...live]);
  return [...byId].map(([id, task]) => ({ id, task }));
}

/** Merges lists that each have the latest submitted first. Of the entries for one task, the earliest list's counts. */
function* merged(lists: readonly Iterator<ListEntry>[]): Generator<ListEntry> {
  const heads = lists.map((list): ListEntry | undefined => list.next().value);
  for (;;) {
    const latest = heads.reduce((a, b) => ((b?.position ?? -1) > (a?.position ?? -1) ? b : a), undefined);
    if (!latest) return;
    yield latest;
    for (const [index, list] of lists.entries())
      while (heads[index]?.id === latest.id) heads[index] = list.next().value;
  }
}

const isOn = (lists: readonly string[], task: Task): boolean => listsOf(task).some((list) => lists.includes(list));

/** With the live tasks that belong there. Only a list of `LISTS.byStatus` can be narrowed to some `words`. */
export function entriesOn(view: ReadModel, lists: readonly string[], words?: string): Generator<ListEntry> {
  const live = liveTasks(view)
    .filter(([, task]) => isOn(lists, task))
    .map(([id, { position, status }]) => ({ id, position, status }))
    .sort((a, b) => b.position - a.position);
  return merged([live.values(), ...lists.map((list) => scan<ListEntry>(view, TASK_TABLES.lists, `${list}/`, words))]);
}

/** The tasks on some lists, the latest submitted first, even if deleted. Each is read when it is asked for. */
export function* tasksEverOn(view: ReadModel, lists: readonly string[], words?: string): Generator<FoundTask> {
  for (const { id } of entriesOn(view, lists, words)) {
    const task = taskIn(view, id);
    if (task && isOn(lists, task)) yield { id, task };
  }
}

export function* tasksOn(view: ReadModel, list: string): Generator<FoundTask> {
  for (const found of tasksEverOn(view, [list])) if (!found.task.deleted) yield found;
}

export interface TaskFilter {
  readonly levels?: readonly TaskLevel[] | undefined;
  readonly statuses?: readonly TaskStatus[] | undefined;
  readonly hasEnded?: boolean | undefined;
  /** Names. */
  readonly users?: readonly string[] | undefined;
  /** Part of the id, the name or the user, in any letter case. */
  readonly search?: string | undefined;
}

/** The tasks that are not deleted, the latest submitted first. */
export function* tasksOf(view: ReadModel, filter: TaskFilter = {}): Generator<FoundTask> {
  const { levels = TASK_LEVELS, hasEnded, users } = filter;
  const statuses = (filter.statuses ?? TASK_STATUSES).filter(
    (status) => isFinal({ status }) === (hasEnded ?? isFinal({ status })),
  );
  const search = filter.search?.trim().toLowerCase() ?? "";
  const lists = levels.flatMap((level) => statuses.map((status) => LISTS.byStatus(level, status)));
  const words = search || (users?.length === 1 ? users[0]?.toLowerCase() : undefined);
  for (const { id, task } of tasksEverOn(view, lists, words)) {
    const isUsers = users?.includes(task.submitter.name) ?? true;
    if (!task.deleted && isUsers && wordsOf(id, task).includes(search)) yield { id, task };
  }
}

/** The tasks with content that ended by `time`, oldest first. `user` may let others' through. */
export function* erasableBy(view: ReadModel, time: number, user?: string): Generator<FoundTask> {
  for (const { id, since } of scan<{ id: string; since: number }>(view, TASK_TABLES.erasable, "", user)) {
    if (since > time) return;
    const task = taskIn(view, id);
    if (task) yield { id, task };
  }
}

/** Up to `limit` items, after passing over `offset`. It asks for no more than that. */
export function take<Item>(items: Iterable<Item>, limit = Number.POSITIVE_INFINITY, offset = 0): Item[] {
  const taken: Item[] = [];
  for (const item of limit > 0 ? items : []) if (offset-- <= 0 && taken.push(item) >= limit) break;
  return taken;
}
