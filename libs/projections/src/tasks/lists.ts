import type { ReadModel, Row } from "@tenure/contracts";
import { isFinal, type Task, type TaskStatus, withoutContent } from "@tenure/workflow";

// The index of ended tasks: sorted lists, from which a query reads only as much as it needs. A task that runs again
// stays on its lists, so a list gives candidates, and the task itself has the last word.

export const PAIRWISE_STEP = "pairwise";

/** A run in which a judge compares two others' responses. It is never what a user means by `last`. */
export const isPairwise = ({ spec }: Task): boolean => spec.kind === "eval" && spec.steps[0]?.name === PAIRWISE_STEP;

/** An `item` belongs to a fan-out. Any other task with a parent is a `child`. */
export const TASK_LEVELS = ["top", "child", "item"] as const;
export type TaskLevel = (typeof TASK_LEVELS)[number];

export const levelOf = ({ spec }: Task): TaskLevel =>
  spec.parent === undefined ? "top" : spec.item === undefined ? "child" : "item";

/** What a search looks in. */
export const wordsOf = (id: string, { spec, submitter }: Task): string =>
  `${id} ${spec.name} ${submitter.name}`.toLowerCase();

/** The names of the lists. Those that take a `key` are of one submitter. */
export const LISTS = {
  byStatus: (level: TaskLevel, status: TaskStatus) => `${level} ${status}`,
  named: (key: string, name: string) => `named ${key} ${JSON.stringify(name)}`,
  /** What `last` can mean. The run of a workflow's eval step is later than the workflow, and yet is not among them. */
  started: (key: string) => `started ${key}`,
  runs: () => "runs",
  runsOf: (key: string) => `runs ${key}`,
  /** Anyone can name a parent, so only tasks of the parent's own submitter count. */
  children: (key: string, parent: string) => `children ${key} ${parent}`,
  after: (predecessor: string) => `after ${predecessor}`,
} as const;

export function listsOf(task: Task): string[] {
  const { kind, name, parent, after = [] } = task.spec;
  const { key } = task.submitter;
  return [
    LISTS.byStatus(levelOf(task), task.status),
    ...(kind === "workflow" || kind === "command" ? [LISTS.named(key, name)] : []),
    ...(parent === undefined && (task.detached || kind === "workflow" || kind === "eval") ? [LISTS.started(key)] : []),
    ...(kind === "eval" ? [LISTS.runs(), LISTS.runsOf(key)] : []),
    ...(parent === undefined ? [] : [LISTS.children(key, parent)]),
    ...after.map(LISTS.after),
  ];
}

export interface ListEntry {
  readonly id: string;
  /** Where it was submitted. */
  readonly position: number;
  readonly status: TaskStatus;
}

export const TASK_TABLES = {
  /** By task id, the `Task` as it was when it last came to rest. */
  tasks: "tasks",
  /** By list, and then the latest submitted first, a `ListEntry`. */
  lists: "task-lists",
  /** By when it ended, a task that still has its content. */
  erasable: "erasable",
} as const;

const sortable = (number: number): string => String(Math.floor(number)).padStart(16, "0");

function rowsOf(id: string, task: Task): Row[] {
  const value: ListEntry = { id, position: task.position, status: task.status };
  const place = sortable(Number.MAX_SAFE_INTEGER - task.position);
  return [
    { table: TASK_TABLES.tasks, key: id, value: task },
    // A search passes over keys alone, so those of the first list hold the words.
    ...listsOf(task).map((list, index) => ({
      table: TASK_TABLES.lists,
      key: `${list}/${place}${index === 0 ? ` ${wordsOf(id, task)}` : ""}`,
      value,
    })),
  ];
}

/** The rows for a task that has just changed. */
export function taskRows(id: string, task: Task): Row[] {
  if (!isFinal(task)) return [];
  const rows = rowsOf(id, task);
  if (task.content !== "erasable") return rows;
  const erased = rowsOf(id, withoutContent(task));
  const key = `${sortable(task.since)} ${id} ${task.submitter.name}`;
  return [
    ...rows.map((row, index) => ({ ...row, content: { task: id, remains: erased[index] } })),
    { table: TASK_TABLES.erasable, key, value: { id, since: task.since }, content: { task: id, remains: undefined } },
  ];
}

const [FIRST_PAGE, LARGEST_PAGE] = [32, 2048];

/** The values of a table in the order of their keys. It reads a page when the one before has been used. */
export function* scan<Value>(view: ReadModel, table: string, keyPrefix: string, containing?: string): Generator<Value> {
  let after: string | undefined;
  for (let limit = FIRST_PAGE; ; limit = Math.min(4 * limit, LARGEST_PAGE)) {
    const page = view.rows({ table, keyPrefix, containing, after, limit });
    for (const { value } of page) yield value as Value;
    if (page.length < limit) return;
    after = page.at(-1)?.key;
  }
}
