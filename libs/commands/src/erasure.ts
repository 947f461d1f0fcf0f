import type { Refusal } from "@tenure/contracts";
import { accepted } from "@tenure/log";
import { checkErasable, isExpired, retentionsOf } from "@tenure/policy";
import {
  childrenEverOf,
  descendantsOf,
  erasableBy,
  type FoundTask,
  liveClaims,
  policyOf,
  taskIn,
} from "@tenure/projections";
import { authorAt } from "@tenure/trust";
import { type ErasureCause, erase, taskAggregate } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { type Context, changeTask } from "./context.ts";

// An erasure is signed first, and counts from then on. Whichever command comes next removes what a kill left behind.

export const familyOf = ({ state }: Context, head: FoundTask): FoundTask[] => [
  head,
  ...descendantsOf(state, head, childrenEverOf),
];

export const isErasable = ({ state }: Context, family: readonly FoundTask[]): E.Either<Refusal, void> =>
  checkErasable(
    family,
    liveClaims(state).map(({ claim }) => claim),
  );

/** Gives whether the text has left the store's files. */
async function removeContent({ log }: Context, id: string, again: boolean): Promise<boolean> {
  const truncation = await log.removeContent(id, again);
  log.erasures.finish(id);
  return truncation?.isGone ?? true;
}

export async function eraseFamily(
  context: Context,
  family: readonly FoundTask[],
  cause: ErasureCause,
): Promise<boolean> {
  for (const { id } of family) accepted(await changeTask(context, id, erase(cause)));
  let isGone = true;
  for (const { id } of family) isGone = (await removeContent(context, id, true)) && isGone;
  return isGone;
}

/** Completes up to `limit` erasures that have been signed, by whoever, and perhaps cut short. */
export async function finishErasures(context: Context, limit = Number.POSITIVE_INFINITY): Promise<void> {
  const { log, state } = context;
  const ids = log.erasures.unfinished.slice(0, limit);
  if (ids.length === 0) return;
  await state.catchUp();
  for (const id of ids) {
    const task = await state.load(taskAggregate, id);
    if (task?.content !== "erased") continue;
    for (const child of descendantsOf(state, { id, task }, childrenEverOf)) {
      // A plain user's key is refused for other people's tasks.
      const outcome = child.task.content === "erasable" && (await changeTask(context, child.id, erase("parent")));
      if (outcome && outcome.kind === "accepted") await removeContent(context, child.id, false);
    }
    await removeContent(context, id, false);
  }
}

/** Erases up to `limit` of the tasks that the policy keeps no longer, and gives their ids. */
export async function applyRetention(context: Context, limit = Number.POSITIVE_INFINITY): Promise<string[]> {
  const { log, state, clock } = context;
  await state.catchUp();
  const author = authorAt(log.trust, log.key);
  if (!author) return [];
  const retention = { policy: policyOf(state), now: clock.now(), author };
  const erased: string[] = [];
  for (const { keep, user } of retentionsOf(retention.policy)) {
    for (const found of erasableBy(state, retention.now - keep, user)) {
      if (erased.length >= limit) return erased;
      const { parent } = found.task.spec;
      if (!isExpired(found.task, parent === undefined ? undefined : taskIn(state, parent), retention)) continue;
      const family = familyOf(context, found);
      if (E.isLeft(isErasable(context, family))) continue;
      await eraseFamily(context, family, "retention");
      erased.push(found.id);
    }
  }
  return erased;
}
