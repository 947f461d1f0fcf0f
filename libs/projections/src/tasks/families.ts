import type { ReadModel } from "@tenure/contracts";
import type { TaskStatus } from "@tenure/workflow";
import { entriesOn, type FoundTask, tasksEverOn } from "./find.ts";
import { LISTS } from "./lists.ts";

const listOf = ({ id, task }: FoundTask): string[] => [LISTS.children(task.submitter.key, id)];

/** Oldest first, even if deleted. */
export const childrenEverOf = (view: ReadModel, parent: FoundTask): FoundTask[] =>
  [...tasksEverOn(view, listOf(parent))].reverse();

export const childrenOf = (view: ReadModel, parent: FoundTask): FoundTask[] =>
  childrenEverOf(view, parent).filter(({ task }) => !task.deleted);

/** By id, without reading the children themselves. */
export const childStatusesOf = (view: ReadModel, parent: FoundTask): Map<string, TaskStatus> =>
  new Map(Array.from(entriesOn(view, listOf(parent)), ({ id, status }) => [id, status]));

/** Children before their own children. */
export const descendantsOf = (view: ReadModel, parent: FoundTask, children = childrenOf): FoundTask[] =>
  children(view, parent).flatMap((child) => [child, ...descendantsOf(view, child, children)]);
