import { shortId } from "@tenure/contracts";
import type { Task } from "@tenure/workflow";
import * as t from "io-ts";
import type { ItemCounts } from "./items.ts";
import type { TaskRow } from "./rows.ts";

/** Such as "227 done, 3 failed". */
export const describeCounts = (counts: ItemCounts): string =>
  Object.entries(counts)
    .map(([status, count]) => `${count.toLocaleString("en-US")} ${status.toLowerCase()}`)
    .join(", ");

/** What a person can do next. Where that depends on something that only they can find out, there are `choices`. */
export const NextMove = t.type({
  advice: t.string,
  choices: t.readonlyArray(t.type({ command: t.string, when: t.string })),
});
export type NextMove = t.TypeOf<typeof NextMove>;

function adviceOn(row: TaskRow, task: Task, parent: Task | undefined): string | undefined {
  const id = shortId(row.task);
  const isOwned = row.owner !== null && !row.observed?.ownerGone;
  if (isOwned && row.status === "Blocked")
    return `It starts by itself when that task is Done. To give up, run \`tenure cancel ${id}\`.`;
  if (row.detached && (isOwned || row.status === "Submitted" || row.status === "Waiting"))
    return `It is detached. Follow it with \`tenure logs -f ${id}\`.`;
  if (isOwned || row.status === "Done" || (row.kind !== "workflow" && row.kind !== "command")) return undefined;
  if (row.parent !== null && parent && !parent.children.includes(row.task)) return undefined;
  if (task.inDoubt) return IN_DOUBT;
  if (task.pendingCompensations.length > 0)
    return `\`tenure retry ${id}\` runs the compensations that are due, and goes on. --force skips them.`;
  if (row.status === "Blocked") return `Settle that task first. Then go on with \`tenure retry ${id}\`.`;
  return `Go on with \`tenure retry ${id}\`.`;
}

const IN_DOUBT = "Find out whether the step had its effect, then:";

/** Nothing is advised for a task that cannot run again, such as an item of a step that its `parent` has left. */
export function nextMoveOf(row: TaskRow, task: Task, parent?: Task): NextMove | undefined {
  const advice = task.deleted || row.erased ? undefined : adviceOn(row, task, parent);
  if (advice === undefined) return undefined;
  const retry = `tenure retry ${shortId(row.task)}`;
  const choices = [
    { command: `${retry} --assume-done`, when: "if it did" },
    { command: `${retry} --force`, when: "to run it again" },
  ];
  return { advice, choices: advice === IN_DOUBT ? choices : [] };
}
