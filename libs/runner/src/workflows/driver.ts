import { resolve } from "node:path";
import { formatUnits } from "@tenure/claims";
import { formatDuration, type Placement, shortId, TenureError } from "@tenure/contracts";
import { scoped } from "@tenure/host";
import { watchFleet } from "@tenure/queries";
import {
  cancel,
  currentStep,
  disown,
  inputsOf,
  isSettled,
  retryDelayOf,
  type Step,
  spawnChildren,
  taskAggregate,
} from "@tenure/workflow";
import type { TaskOutput } from "../output/write.ts";
import type { TaskChain } from "../steps/chain.ts";
import { fenceOf } from "../steps/driver.ts";
import { runStep, type StepEnd, type WorkEnd } from "../steps/run-step.ts";
import { interruption, supersession } from "../steps/stops.ts";
import { awaitPredecessors } from "./after.ts";
import { runCommandStep, type StepGuard, stepGuard, variablesOf, withStepOutput } from "./command-step.ts";
import { runCompensations } from "./compensation.ts";
import { FanOutStep } from "./fan-out.ts";
import { asSoleOwner } from "./former-owner.ts";
import { type DriveOptions, type Rest, record, stepLabel, type TaskSession, type WorkflowContext } from "./session.ts";
import { watchingForShutdown } from "./shutdown.ts";

function doWork(
  session: TaskSession,
  step: Step,
  output: TaskOutput,
  guard: StepGuard,
  signal: AbortSignal,
): Promise<WorkEnd> {
  const { chain, options } = session;
  const { placements, results, children } = chain.task;
  if (step.run) return runCommandStep(session, step, { command: step.run, placements, output }, guard, signal);
  if (step.fanOut) return new FanOutStep(session, step.fanOut, output, driveUntilSettled).run(signal);
  if (step.eval === undefined) throw new TenureError("input", `Step ${step.name} has nothing to run.`);
  return options.runEval({
    file: resolve(chain.task.spec.cwd, step.eval),
    cwd: chain.task.spec.cwd,
    waitMs: options.waitMs,
    sharesOutput: options.output.shared === true,
    parent: chain.id,
    earlier: children.at(-1),
    onNewRun: async (id) => void (await record(session, spawnChildren(fenceOf(chain.task), [id]))),
    variables: variablesOf(session, step, results),
    output,
    signal,
  });
}

const describeUnits = (placements: readonly Placement[]): string =>
  placements.map(({ island, units }) => ` on ${island}[${formatUnits(units)}]`).join(" and");

/** One attempt at the current step, and the pause after it if another is to follow. */
async function attempt(session: TaskSession, step: Step): Promise<StepEnd> {
  const { context, chain, options } = session;
  const { clock } = context;
  const { spec, retriesUsed } = chain.task;
  const label = stepLabel(options, spec, chain.task.step);
  const say = (news: string): void => options.onNews?.(`${label}: ${news}`);
  const why = (reason: string): string => (options.quotesNothing ? "failed" : reason);
  let startedAt = clock.elapsed();
  let waits = 0;
  const guard = stepGuard(session, step);
  const work = (placements: readonly Placement[], signal: AbortSignal): Promise<WorkEnd> => {
    startedAt = clock.elapsed();
    say(`started${describeUnits(placements)}`);
    const { attempts } = chain.task;
    const heading = attempts > 1 ? `${step.name}, attempt ${attempts}` : step.name;
    return withStepOutput(session, heading, (output) =>
      watchingForShutdown(session, step, signal, () => doWork(session, step, output, guard, signal)),
    );
  };
  const end = await runStep(context, chain, work, {
    signal: options.signal,
    waitMs: options.waitMs,
    spare: step.run && guard.spare,
    onWaiting: (reason) => {
      // A fan-out's children wait behind each other, and each would report every move of the queue.
      if (spec.item === undefined || waits++ === 0) say(`waiting: ${reason}`);
    },
    onProblem: say,
    onRequeued: (reason) => say(`requeued: ${reason}`),
  }).catch((error): StepEnd => {
    if (!(error instanceof TenureError)) throw error;
    return { kind: "failed", reason: error.message };
  });

  if (end.kind === "done") say(`done in ${formatDuration(clock.elapsed() - startedAt)}`);
  if (end.kind !== "done" && chain.task.retriesUsed > retriesUsed) {
    const delayMs = retryDelayOf(chain.task);
    say(`${why(end.reason)}. Retry ${chain.task.retriesUsed} of ${step.retries} in ${formatDuration(delayMs)}`);
    await scoped(options.signal, (signal) =>
      Promise.race([clock.sleep(delayMs, signal), watchFleet(context, signal, () => supersession(context, chain))]),
    );
  } else if (end.kind === "shutdown") say(end.reason);
  else if (end.kind !== "done" && spec.item !== undefined) say(why(end.reason));
  return end;
}

async function runSteps(session: TaskSession): Promise<StepEnd | undefined> {
  const { context, chain, options } = session;
  const isOwner = (): boolean => !isSettled(chain.task) && !supersession(context, chain);
  const mayStart = isOwner() && (await runCompensations(session)).kind === "done" && (await awaitPredecessors(session));
  let end: StepEnd | undefined;
  while (mayStart && isOwner() && !options.signal?.aborted) {
    if (options.drain?.aborted && chain.task.detached) {
      await record(session, disown(fenceOf(chain.task)));
      return end;
    }
    if (end && options.parks && chain.task.detached && currentStep(chain.task)?.needs) return end;
    const { step, retriesUsed } = chain.task;
    end = await attempt(session, currentStep(chain.task) as Step);
    // To go on would be to repeat the step.
    if (isOwner() && chain.task.step === step && chain.task.retriesUsed === retriesUsed) {
      const id = shortId(chain.id);
      throw new TenureError("incomplete", `The step's end could not be recorded. Go on with \`tenure retry ${id}\`.`);
    }
  }
  if (isOwner() && options.signal?.aborted) await record(session, cancel(interruption(options.signal).reason));
  return end;
}

async function driveUntilSettled(session: TaskSession): Promise<Rest> {
  const { context, chain } = session;
  const end = await asSoleOwner(session, () => runSteps(session));
  return { task: (await context.state.load(taskAggregate, chain.id)) ?? chain.task, end };
}

/**
 * Drives a task that this process owns until it is Done, Failed, Cancelled or Blocked for a person, or is no longer
 * this process's. Compensations that are due run first. `signal` cancels the task.
 */
export async function driveTask(context: WorkflowContext, chain: TaskChain, options: DriveOptions): Promise<Rest> {
  const { parent: parentId } = chain.task.spec;
  const parent = parentId === undefined ? undefined : await context.state.load(taskAggregate, parentId);
  return driveUntilSettled({ context, chain, options, inherited: parent ? inputsOf(parent.spec, parent.results) : {} });
}
