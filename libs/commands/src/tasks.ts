import { changeTimeLimit } from "@tenure/claims";
import { hashOf } from "@tenure/log";
import { descendantsOf, type FoundTask, LISTS, liveClaims, tasksOn } from "@tenure/projections";
import { findTask, withMasks } from "@tenure/queries";
import {
  cancel,
  cancelIfLive,
  failedDependantsOf,
  isFinal,
  remove,
  retry,
  type Task,
  type TaskChanges,
  type TaskCommand,
  type TaskSpec,
  update,
} from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { pipe } from "fp-ts/lib/function.js";
import * as TE from "fp-ts/lib/TaskEither.js";
import { type Command, lookUp, transaction } from "./command.ts";
import { type Context, changeIsland, changeTask } from "./context.ts";

export const updateTask = (context: Context, id: string, command: TaskCommand): Command<FoundTask> =>
  pipe(
    transaction(() => changeTask(context, id, command)),
    TE.map((task) => ({ id, task: task as Task })),
  );

/** In the shape of any other task's id. */
const idOfRequest = (key: string, requestId: string): string =>
  hashOf(`${key} ${requestId}`).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

/** The id and the spec to submit a workflow with. Its `after` may hold prefixes of ids. */
export const prepareSubmission = (
  context: Context,
  given: TaskSpec,
  requestId: string | undefined,
): Command<{ readonly id: string; readonly spec: TaskSpec }> =>
  pipe(
    given.after ?? [],
    TE.traverseArray((typed) => lookUp(async () => (await findTask(context, typed)).id)),
    TE.map((after) => {
      if (requestId === undefined) return { id: context.newId(), spec: { ...given, after } };
      // Of the masked workflow, since a digest would let a weak password be guessed.
      const fingerprint = hashOf(JSON.stringify(withMasks(context, given)));
      return { id: idOfRequest(context.log.key, requestId), spec: { ...given, after, fingerprint } };
    }),
  );

/** Hands back to the workers the tasks that failed for want of this one, now that it may yet be Done. Gives those. */
export const retryDependants =
  (context: Context, { id, task }: FoundTask): Command<FoundTask[]> =>
  async () => {
    const retried: FoundTask[] = [];
    const after = (first: string): [string, Task][] =>
      Array.from(tasksOn(context.state, LISTS.after(first)), (found) => [found.id, found.task]);
    for (const [other, { term }] of task.status === "Blocked" ? [] : failedDependantsOf(id, after)) {
      // Another person's task is refused, and stays Failed until they retry it.
      const result = await updateTask(context, other, retry(undefined, term))();
      if (E.isRight(result)) retried.push(result.right);
    }
    return E.right(retried);
  };

/** Changes a task's priority, which its live descendants follow, or the time limit of its current step. */
export const amendTask = (context: Context, typed: string, changes: TaskChanges): Command<FoundTask> =>
  pipe(
    lookUp(() => findTask(context, typed)),
    TE.flatMap(({ id }) => updateTask(context, id, update(changes))),
    TE.tap((found) => amendClaims(context, found.id, changes)),
    TE.tap((found) => amendDescendants(context, found, changes)),
  );

const amendClaims = (context: Context, id: string, { timeLimitMs }: TaskChanges): Command<unknown> =>
  timeLimitMs === undefined
    ? TE.right(undefined)
    : pipe(
        liveClaims(context.state).filter(({ claim }) => claim.task === id),
        TE.traverseSeqArray(({ island, claim }) =>
          transaction(() => changeIsland(context, island, changeTimeLimit(claim.claim, timeLimitMs))),
        ),
      );

const amendDescendants = (context: Context, parent: FoundTask, { priority }: TaskChanges): Command<unknown> =>
  pipe(
    priority === undefined ? [] : descendantsOf(context.state, parent).filter(({ task }) => !isFinal(task)),
    TE.traverseSeqArray(({ id }) =>
      updateTask(context, id, (task) => (task && isFinal(task) ? E.right([]) : update({ priority })(task))),
    ),
  );

export const cancelTask = (context: Context, typed: string, reason?: string): Command<FoundTask> =>
  pipe(
    lookUp(() => findTask(context, typed)),
    TE.flatMap(({ id }) => updateTask(context, id, cancel(reason ?? `cancelled by ${context.machine.self.user}`))),
  );

/** Cancels every descendant that has not ended, and gives those. */
export const cancelDescendants = (context: Context, parent: FoundTask, reason: string): Command<readonly FoundTask[]> =>
  pipe(
    descendantsOf(context.state, parent).filter(({ task }) => !isFinal(task)),
    TE.traverseSeqArray(({ id }) => updateTask(context, id, cancelIfLive(reason))),
  );

/** Hides every descendant, children after their own children, and gives them in the order of their family. */
export const deleteDescendants = (context: Context, parent: FoundTask): Command<readonly FoundTask[]> =>
  pipe(
    descendantsOf(context.state, parent).toReversed(),
    TE.traverseSeqArray(({ id }) => updateTask(context, id, remove)),
    TE.map((deleted) => deleted.toReversed()),
  );
