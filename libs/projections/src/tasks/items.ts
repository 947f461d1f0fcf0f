import { oneOf, type ReadModel, struct } from "@tenure/contracts";
import { childrenAt, itemsOf, TASK_STATUSES, type Task } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import * as t from "io-ts";
import { childStatusesOf } from "./families.ts";
import { type FoundTask, taskIn } from "./find.ts";

/** What needs a person comes first. */
export const ITEM_STATUSES = [
  "Failed",
  "Blocked",
  "Cancelled",
  "Running",
  "Waiting",
  "Submitted",
  "Pending",
  "Done",
] as const;

/** One item of a fan-out. It is Pending, and has no task, until its turn comes. */
export const ItemRow = struct(
  { item: t.string, parameters: t.record(t.string, t.string), status: oneOf("Pending", ...TASK_STATUSES) },
  /** `rewound`: a rewind took its step back, so it no longer counts. */
  { task: t.string, output: t.string, reason: t.string, step: t.string, rewound: t.boolean },
);
export type ItemRow = t.TypeOf<typeof ItemRow>;

/** By status. Apart from Done, those that no item has are left out. */
export const ItemCounts = t.record(t.string, t.number);
export type ItemCounts = t.TypeOf<typeof ItemCounts>;

/** As much of an item as is known without reading its task. */
export interface Item extends Pick<ItemRow, "item" | "parameters" | "status" | "task" | "rewound"> {
  /** The index of its step, unless it was rewound. */
  readonly step?: number;
}

export interface Family {
  /** Of all its fan-outs. Failures come first, and otherwise they are in the order of the workflow. */
  readonly items: readonly Item[];
  /** The ids of its other children, oldest first: runs, model servers, and items that were rewound. */
  readonly others: readonly string[];
}

export const isSweep = ({ spec }: Task): boolean => spec.steps.some(({ fanOut }) => fanOut);

export function familyOf(view: ReadModel, parent: FoundTask): Family {
  const { task } = parent;
  const unlisted = childStatusesOf(view, parent);
  const items = task.spec.steps.flatMap(({ fanOut }, step) => {
    if (!fanOut) return [];
    const ids = childrenAt(task, step);
    const names = E.getOrElse((): readonly string[] => [])(itemsOf(task, fanOut));
    return Array.from({ length: Math.max(names.length, ids.length) }, (_, index): Item => {
      const id = ids[index] ?? "";
      const status = unlisted.get(id);
      unlisted.delete(id);
      const [item, parameters] = [names[index] ?? "", fanOut.parameters?.[index] ?? {}];
      return status ? { item, parameters, status, task: id, step } : { item, parameters, status: "Pending", step };
    });
  });
  return {
    items: ITEM_STATUSES.flatMap((status) => items.filter((item) => item.status === status)),
    others: [...unlisted.keys()].reverse(),
  };
}

export const rewoundItemsOf = (view: ReadModel, { others }: Family): Item[] =>
  others.flatMap((id) => {
    const task = taskIn(view, id);
    const item = task?.spec.item;
    return task && item !== undefined ? { item, parameters: {}, status: task.status, task: id, rewound: true } : [];
  });

/** Whether a rewind has taken this item's step back. */
export const isRewoundItem = ({ id, task }: FoundTask, parent: Task): boolean =>
  task.spec.item !== undefined && !parent.spec.steps.some((_, step) => childrenAt(parent, step).includes(id));

export function itemRowOf(view: ReadModel, parent: Task, { step, ...item }: Item): ItemRow {
  const child = item.task === undefined ? undefined : taskIn(view, item.task);
  const row = { ...item, step: (step === undefined ? child?.spec.steps[0] : parent.spec.steps[step])?.name };
  return child
    ? { ...row, item: child.spec.item ?? row.item, output: child.results[0]?.output, reason: child.reason }
    : row;
}

export function countItems(items: readonly Item[]): ItemCounts {
  const counts: ItemCounts = { Done: 0 };
  for (const { status } of items) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}
