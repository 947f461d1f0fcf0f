import { describeProcess } from "@tenure/contracts";
import {
  blockStep,
  cancel,
  compensateStep,
  inputsOf,
  type PendingCompensation,
  rewind,
  type Step,
  taskAggregate,
  undoingsOf,
} from "@tenure/workflow";
import { withPrefix } from "../output/prefix.ts";
import { ownTask } from "../steps/chain.ts";
import { fenceOf } from "../steps/driver.ts";
import type { StepEnd } from "../steps/run-step.ts";
import { interruption, untilStopped } from "../steps/stops.ts";
import { launch, variablesOf, withStepOutput } from "./command-step.ts";
import { asSoleOwner } from "./former-owner.ts";
import { record, stepLabel, type TaskSession } from "./session.ts";

/** Each child of a fan-out is rewound in turn, the last to end first, so that its own stream shows its compensation. */
async function compensateChildren(
  parent: TaskSession,
  { results }: PendingCompensation,
  signal: AbortSignal,
): Promise<StepEnd> {
  const { context, options } = parent;
  const inherited = inputsOf(parent.chain.task.spec, results.slice(0, -1));
  const states = (results.at(-1)?.children ?? []).map(async (id) => {
    const task = await context.state.load(taskAggregate, id);
    return task && (task.pendingCompensations.length > 0 || undoingsOf(task, 0).length > 0) ? [{ id, task }] : [];
  });
  const children = (await Promise.all(states)).flat().sort((a, b) => a.task.since - b.task.since);
  for (const { id, task } of children.reverse()) {
    const chain = await ownTask(context, id, rewind(0, false, context.machine.self));
    const end = await withStepOutput(parent, `undoing ${task.spec.name}`, (output) =>
      withPrefix(`[${task.spec.item?.slice(0, 40)}] `, output, (echo) => {
        const child = {
          context,
          chain,
          inherited,
          options: { ...options, signal, output: { ...options.output, echo, secrets: output.secrets } },
        };
        return asSoleOwner(child, async () => {
          const result = await runCompensations(child);
          await record(child, cancel("its parent was rewound"));
          return result;
        });
      }),
    );
    if (end.kind !== "done") return { kind: "failed", reason: `${task.spec.name}: ${end.reason}` };
  }
  return { kind: "done" };
}

function compensate(session: TaskSession, step: Step, compensation: PendingCompensation): Promise<StepEnd> {
  const { context, chain, options } = session;
  const terms = { chain, placements: [], timeLimitMs: step.timeLimitMs };
  return untilStopped(context, terms, options.signal, (signal) => {
    const { compensate: command } = step;
    if (!command) return compensateChildren(session, compensation, signal);
    options.onNews?.(`${stepLabel(options, chain.task.spec, compensation.step)}: undoing`);
    const variables = variablesOf(session, step, compensation.results);
    return withStepOutput(session, `undoing ${step.name}`, (output) =>
      launch(session, { command, variables, placements: [], output, graceMs: step.graceMs }, signal),
    );
  });
}

/** A former owner that was paused in mid-step may yet have the step's effect, after it has been undone. */
function pausedPredecessor({ context: { state, machine }, chain }: TaskSession): StepEnd | undefined {
  const former = state.peek(taskAggregate, chain.id)?.ousted?.process;
  if (!former || machine.presenceOf(former) !== "stopped") return undefined;
  return {
    kind: "failed",
    reason: `${describeProcess(former)} is stopped in the middle of a step. Continue or end it first`,
  };
}

/** Runs the compensations that are due, latest step first. One that does not succeed stays due, and blocks the task. */
export async function runCompensations(session: TaskSession): Promise<StepEnd> {
  const { chain, options } = session;
  for (const compensation of chain.task.pendingCompensations) {
    const step = chain.task.spec.steps[compensation.step] as Step;
    const end: StepEnd = options.signal?.aborted
      ? interruption(options.signal)
      : (pausedPredecessor(session) ?? (await compensate(session, step, compensation)));
    if (end.kind !== "done") {
      await record(session, blockStep(fenceOf(chain.task), `the compensation of ${step.name} failed: ${end.reason}`));
      return end;
    }
    const isOwner = await record(session, compensateStep({ term: chain.task.term, step: compensation.step }));
    if (!isOwner) return { kind: "superseded", reason: "the task is no longer this process's" };
  }
  return { kind: "done" };
}
