import { type FoundTask, resolveTask } from "@tenure/projections";
import { copiesOf } from "@tenure/queries";
import { authorAt } from "@tenure/trust";
import { erase, mayManage } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { pipe } from "fp-ts/lib/function.js";
import * as TE from "fp-ts/lib/TaskEither.js";
import { type Command, lookUp, transaction } from "./command.ts";
import { type Context, changeTask } from "./context.ts";

import { eraseFamily, familyOf, isErasable } from "./erasure.ts";

export interface Erasure {
  readonly task: string;
  readonly children: readonly string[];
  /** The runs that rescored it, and so held its text. They are erased too. */
  readonly rescores: readonly string[];
  /** Runs that still hold some of its text: those that reused its replies, and rescores that could not be erased. */
  readonly copies: readonly string[];
  /** False while the store's files still hold the text, which no command shows any more. */
  readonly isGone: boolean;
}

async function eraseWithCopies(context: Context, head: FoundTask): Promise<Erasure> {
  const { log } = context;
  const family = familyOf(context, head);
  let isGone = await eraseFamily(context, family, "request");
  const [rescores, copies]: [string[], string[]] = [[], []];
  const author = authorAt(log.trust, log.key);
  for (const copy of await copiesOf(context, family)) {
    const members = familyOf(context, copy);
    const goesToo = copy.isRescore && author && mayManage(copy.task, author) && E.isRight(isErasable(context, members));
    if (goesToo) isGone = (await eraseFamily(context, members, "request")) && isGone;
    (goesToo ? rescores : copies).push(copy.id);
  }
  return { task: head.id, children: family.slice(1).map(({ id }) => id), rescores, copies, isGone };
}

/** Erases the content of an ended task, of its descendants, and of the runs that rescored any of them. */
export const eraseTask = (context: Context, typed: string): Command<Erasure> =>
  pipe(
    lookUp(async () => {
      await context.state.catchUp();
      return resolveTask(context.state, context.log.key, typed);
    }),
    TE.tapEither((head) => isErasable(context, familyOf(context, head))),
    TE.tap((head) => transaction(() => changeTask(context, head.id, erase("request")))),
    TE.flatMapTask((head) => () => eraseWithCopies(context, head)),
  );
