import { shortId } from "@tenure/contracts";
import type { Task } from "./state.ts";

interface Retrier {
  readonly key: string;
  /** Leaves the task to the workers, and so runs nothing as itself. */
  readonly detach: boolean;
}

/** Why a person may not retry a task, if so. `parent` is the task's parent. */
export function whyNotRetry(id: string, task: Task, parent: Task | undefined, retrier: Retrier): string | undefined {
  const { spec } = task;
  const name = `Task ${shortId(id)}`;
  if (spec.kind === "eval") return `${name} is an eval run. Go on with \`tenure eval --resume ${shortId(id)}\`.`;
  if (spec.kind === "serve" || spec.kind === "claim")
    return `${name} only held units for another program. Start that again.`;
  if (task.status === "Done")
    return `${name} is Done. To repeat steps, use \`tenure rewind ${shortId(id)} --to STEP\`.`;
  if (task.submitter.key !== retrier.key && !retrier.detach) {
    return `${name} belongs to ${task.submitter.name}, and its commands would run as you. Ask them to retry it.`;
  }
  if (spec.parent === undefined || parent?.children.includes(id)) return undefined;
  return `${name} is an item of a step that task ${shortId(spec.parent)} has left. Rewind that task to run the step again.`;
}

const comesAfter = (id: string): string => `it comes after task ${shortId(id)}, which is `;

/** Why a task fails when one that it comes after has ended otherwise than Done. */
export const failureAfter = (id: string, predecessor: Task | undefined): string =>
  `${comesAfter(id)}${predecessor?.status ?? "unknown"}`;

/** The detached tasks that failed only because this one did, and those that failed because of them, in that order. */
export function failedDependantsOf(
  id: string,
  candidatesAfter: (id: string) => readonly [id: string, task: Task][],
): [id: string, task: Task][] {
  return candidatesAfter(id)
    .filter(([, { status, detached, spec }]) => status === "Failed" && detached && spec.after?.includes(id))
    .filter(([, { reason }]) => reason?.startsWith(comesAfter(id)))
    .flatMap((dependant) => [dependant, ...failedDependantsOf(dependant[0], candidatesAfter)]);
}
