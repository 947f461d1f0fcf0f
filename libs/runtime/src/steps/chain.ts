import { shortId, TenureError } from "@tenure/contracts";
import { accepted, StoreError, type TransactOptions } from "@tenure/log";
import { isFinal, submit, type Task, type TaskCommand, type TaskSpec, takeOver, taskAggregate } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import type { TaskEither } from "fp-ts/lib/TaskEither.js";
import { type Context, changeTask } from "../core/index.ts";

export interface ChainError {
  /**
   * - `superseded`: the task has been cancelled or taken over, so its owner must stop.
   * - `unavailable`: the store did not answer, and may later.
   * - `refused`: the store or the fold will not have it.
   */
  readonly kind: "superseded" | "unavailable" | "refused";
  readonly message: string;
}

/** A task's stream, as its owner writes it. */
export interface TaskChain {
  readonly id: string;
  /** As of the owner's latest write, so its term is the owner's own. */
  readonly task: Task;
  write(command: TaskCommand, options?: TransactOptions): TaskEither<ChainError, Task>;
}

class OwnedChain implements TaskChain {
  constructor(
    private readonly context: Context,
    readonly id: string,
    public task: Task,
  ) {}

  write(command: TaskCommand, options?: TransactOptions): TaskEither<ChainError, Task> {
    const asOwner: TaskCommand = (task) =>
      task?.term === this.task.term
        ? command(task)
        : E.left({ code: "not-owner", message: "Another process has taken the task over." });
    return async () => {
      try {
        const outcome = await changeTask(this.context, this.id, asOwner, options);
        if (outcome.kind === "unknown") return E.left({ kind: "unavailable", message: outcome.cause });
        if (outcome.kind === "refused") {
          const { code, message } = outcome.refusal;
          return E.left({ kind: code === "ended" || code === "not-owner" ? "superseded" : "refused", message });
        }
        this.task = outcome.state ?? this.task;
        return E.right(this.task);
      } catch (error) {
        if (error instanceof StoreError) return E.left(error.failure);
        throw error;
      }
    };
  }
}

async function own(context: Context, id: string, command: TaskCommand): Promise<TaskChain> {
  return new OwnedChain(context, id, accepted(await changeTask(context, id, command)) as Task);
}

/** Submits a task that this process owns. */
export const startTask = (context: Context, spec: TaskSpec, id: string = context.newId()): Promise<TaskChain> =>
  own(context, id, submit(spec, context.machine.self));

/** Makes this process the owner of a task, retrying it if it has ended. A live owner is replaced only with `force`. */
export async function takeTask(context: Context, id: string, force: boolean): Promise<TaskChain> {
  const { fleet, machine } = context;
  await fleet.catchUp();
  const task = await fleet.state(taskAggregate, id);
  if (!task) throw new TenureError("input", `There is no task ${id}.`);
  const owner = isFinal(task) ? undefined : task.owner?.process;
  if (owner && !force && machine.presenceOf(owner) !== "gone") {
    throw new TenureError(
      "input",
      `Task ${shortId(id)} is still owned by pid ${owner.pid} on ${owner.host}. Let it finish, or replace it with --take-over.`,
    );
  }
  return own(context, id, takeOver(machine.self, task.term));
}
