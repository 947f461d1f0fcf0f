import type { Author } from "@tenure/contracts";
import { isFinal, type Task } from "@tenure/workflow";
import { type Policy, settingsFor } from "./settings/index.ts";

const LONGEST_PERIOD_MS = 3_600_000;

/** How often retention is worth applying, so that content outstays its time by a tenth at most. */
export function retentionPeriodMs(policy: Policy): number | undefined {
  const keeps = retentionsOf(policy).map(({ keep }) => keep);
  return keeps.length === 0 ? undefined : Math.min(LONGEST_PERIOD_MS, ...keeps.map((keep) => keep / 10));
}

interface Retention {
  readonly policy: Policy;
  readonly now: number;
  /** Who would sign the erasures. A plain user may erase only their own tasks. */
  readonly author: Pick<Author, "key" | "role">;
}

/** Each `keep` of the policy, with the user that it is for, unless it is everyone's. */
export const retentionsOf = ({ everyone, users }: Policy): { keep: number; user: string | undefined }[] =>
  [[undefined, everyone] as const, ...users].flatMap(([user, { keep }]) => (keep === undefined ? [] : { keep, user }));

/** Whether a task's content is due for erasure. A child goes with its parent, which may still need it. */
export function isExpired(task: Task, parent: Task | undefined, { policy, now, author }: Retention): boolean {
  const { keep } = settingsFor(policy, task.submitter.name);
  if (parent?.content === "erasable" && parent.submitter.key === task.submitter.key) return false;
  const mayErase = author.role !== "user" || author.key === task.submitter.key;
  return task.content === "erasable" && isFinal(task) && keep !== undefined && task.since + keep <= now && mayErase;
}
