import {
  type Context,
  cancelDescendants,
  cancelTask,
  deleteDescendants,
  execute,
  prepareSubmission,
  retryDependants,
  updateTask,
} from "@tenure/commands";
import { shortId, TenureError } from "@tenure/contracts";
import type { OutputFiles } from "@tenure/host";
import type { FoundTask } from "@tenure/projections";
import { descendantsOf, resolveTask } from "@tenure/projections";
import { findTask } from "@tenure/queries";
import { isOpen } from "@tenure/trust";
import {
  actionOf,
  type Ruling,
  remove,
  retry,
  submit,
  type Task,
  type TaskCommand,
  type TaskSpec,
  taskAggregate,
  whyNotRetry,
} from "@tenure/workflow";
import { shellToKeep } from "../fleet/run-as.ts";
import { ownTask, refuseIfOwned, type TaskChain } from "../steps/chain.ts";
import { refuseImpossible } from "../steps/run-step.ts";
import { driveTask } from "./driver.ts";
import { awaitFormerOwner } from "./former-owner.ts";
import type { DriveOptions, Rest, WorkflowContext } from "./session.ts";

/** A task after a command, with how its last step ended if this process ran one. */
export interface Result extends FoundTask, Partial<Pick<Rest, "end">> {
  /** The request had been made before, so nothing was done. */
  readonly isRepeat?: boolean;
}

/** A fan-out's children are rewound and deleted with their parent, which counts on them. */
export function refuseIfItem({ id, task: { spec } }: FoundTask, verb: string): void {
  if (spec.item === undefined || spec.parent === undefined) return;
  throw new TenureError(
    "input",
    `Task ${shortId(id)} is one item of a fan-out. ${verb} its parent, ${shortId(spec.parent)}.`,
  );
}

export interface StartOptions extends DriveOptions {
  /** Leaves the task to the workers. */
  readonly detach?: boolean | undefined;
  /** Called once the task is this process's. */
  onOwned?(id: string, task: Task): void;
}

/** In a fleet the shell travels in the task's seal instead. */
function keepShell({ log }: Context, id: string, { output }: StartOptions): void {
  if (isOpen(log.trust)) output.files?.keepShell(id, shellToKeep());
}

async function drive(context: WorkflowContext, chain: TaskChain, options: StartOptions): Promise<Result> {
  if (chain.task.owner) options.onOwned?.(chain.id, chain.task);
  return { id: chain.id, ...(await driveTask(context, chain, options)) };
}

async function refuseImpossibleSteps(context: Context, spec: TaskSpec, from: number): Promise<void> {
  for (const step of spec.steps.slice(from)) {
    const { needs } = actionOf(step);
    if (!needs) continue;
    await refuseImpossible(context, needs).catch((error) => {
      throw error instanceof TenureError ? new TenureError(error.kind, `Step ${step.name}: ${error.message}`) : error;
    });
  }
}

interface SubmitOptions extends StartOptions {
  /** The same person's second submit with this id does nothing. */
  readonly requestId?: string | undefined;
}

/** Submits a workflow, and unless it is detached drives it to rest. Its `after` may hold prefixes of ids. */
export async function submitWorkflow(
  context: WorkflowContext,
  given: TaskSpec,
  options: SubmitOptions,
): Promise<Result> {
  const { detach } = options;
  const { id, spec } = await execute(prepareSubmission(context, given, options.requestId));
  const command = submit(spec, detach ? undefined : context.machine.self);
  let isRepeat = false;
  const noting: TaskCommand = (task) => {
    isRepeat = task !== undefined;
    return command(task);
  };
  if (detach) keepShell(context, id, options);
  if (detach) return { ...(await execute(updateTask(context, id, noting))), isRepeat };
  if (options.waitMs === undefined) await refuseImpossibleSteps(context, given, 0);
  const chain = await ownTask(context, id, noting);
  return isRepeat ? { id, task: chain.task, isRepeat } : drive(context, chain, options);
}

interface RetryOptions extends StartOptions {
  /** Replaces an owner that is still alive. */
  readonly takeOver?: boolean | undefined;
  readonly ruling?: Ruling | undefined;
}

/** Retries the tasks that failed for want of this one, and says so. */
export async function retryFollowers(context: Context, found: FoundTask, { onNews }: DriveOptions): Promise<void> {
  for (const { id, task } of await execute(retryDependants(context, found))) {
    onNews?.(`task ${shortId(id)} (${task.spec.name}) comes after it, and is retried too`);
  }
}

/** Goes on from the first step that is not done. */
export async function retryTask(context: WorkflowContext, typed: string, options: RetryOptions): Promise<Result> {
  const { id, task } = await findTask(context, typed);
  const parent = task.spec.parent ? await context.state.load(taskAggregate, task.spec.parent) : undefined;
  const objection = whyNotRetry(id, task, parent, { key: context.log.key, detach: options.detach ?? false });
  if (objection) throw new TenureError("input", objection);
  if (!options.takeOver) refuseIfOwned(context, id, task);
  if (options.detach) {
    if (task.submitter.key === context.log.key) keepShell(context, id, options);
    const retried = await execute(updateTask(context, id, retry(undefined, task.term, options.ruling)));
    await retryFollowers(context, retried, options);
    return retried;
  }
  if (options.waitMs === undefined) await refuseImpossibleSteps(context, task.spec, task.step);
  const chain = await ownTask(context, id, retry(context.machine.self, task.term, options.ruling));
  await retryFollowers(context, chain, options);
  return drive(context, chain, options);
}

export interface TaskEnding extends FoundTask {
  /** The ids of the descendants that went with it. */
  readonly children: readonly string[];
  /** What may still be running. */
  readonly problems: readonly string[];
}

/** Cancels every descendant that has not ended, and waits until their work and the task's own has stopped. */
export async function stopFamily(context: WorkflowContext, found: FoundTask, reason: string): Promise<TaskEnding> {
  const children = await execute(cancelDescendants(context, found, reason));
  const problems = await Promise.all([found, ...children].map(({ id }) => awaitFormerOwner(context, id)));
  return { ...found, children: children.map(({ id }) => id), problems: problems.flatMap((each) => each ?? []) };
}

export const cancelAndStop = async (context: WorkflowContext, typed: string, reason?: string): Promise<TaskEnding> =>
  stopFamily(context, await execute(cancelTask(context, typed, reason)), "its parent was cancelled");

/** Cancels a task if need be, hides it with all its descendants, and removes their output from `files`. */
export async function deleteTask(context: WorkflowContext, typed: string, files?: OutputFiles): Promise<TaskEnding> {
  await context.state.catchUp();
  // One that is deleted already is found too, in case its children were missed.
  const { id, task: before } = resolveTask(context.state, context.log.key, typed);
  refuseIfItem({ id, task: before }, "Delete");
  const removeOutput = (family: readonly FoundTask[]): void => {
    for (const each of family)
      for (let term = 1; term <= Math.max(1, each.task.term); term++) files?.remove(each.id, term);
  };
  // First of all, since on a full disk this is what makes room for the events.
  if (before.submitter.key === context.log.key)
    removeOutput([{ id, task: before }, ...descendantsOf(context.state, { id, task: before })]);
  const ending = await stopFamily(context, await execute(updateTask(context, id, remove)), "its parent was deleted");
  const children = await execute(deleteDescendants(context, ending));
  removeOutput([ending, ...children]);
  return { ...ending, children: children.map((child) => child.id) };
}
