import { formatCommand, type Needs } from "@tenure/contracts";
import type { JobExit } from "@tenure/host";
import { maskedCommand } from "@tenure/queries";
import type { TaskSpec } from "@tenure/workflow";
import { startTask } from "./chain.ts";
import { type Job, workEndOf } from "./job.ts";
import { runMembers } from "./members.ts";
import { refuseImpossible, runStep, type StepContext, type StepEnd, type StepOptions, type Work } from "./run-step.ts";
import { SpareGuard } from "./spare-guard.ts";

export interface CommandRequest extends Job {
  readonly needs: Needs;
  readonly priority?: number | undefined;
  readonly timeLimitMs?: number | undefined;
  readonly preemptible?: true | undefined;
  /** By default, the command. */
  readonly name?: string | undefined;
  /** The name of its one step. */
  readonly step?: string;
  /** No other host will do. */
  readonly staysHere?: boolean;
}

export interface CommandResult {
  readonly task: string;
  readonly end: StepEnd;
  /** Absent if the command never started. */
  readonly exit: JobExit | undefined;
}

const MAX_NAME_LENGTH = 80;

/** The task that runs one command. */
export function commandSpec(context: StepContext, request: CommandRequest): TaskSpec {
  const { command, cwd, needs, priority, timeLimitMs, graceMs, preemptible, step = "run", staysHere = false } = request;
  const name = (request.name || formatCommand(maskedCommand(context, command))).slice(0, MAX_NAME_LENGTH);
  const steps = [{ name: step, run: command, needs, timeLimitMs, graceMs, preemptible }];
  return { kind: staysHere ? "claim" : "command", name, steps, cwd, priority };
}

/** Waits for units, runs one command on them, and releases them. */
export async function runCommand(
  context: StepContext,
  request: CommandRequest,
  options: StepOptions,
): Promise<CommandResult> {
  if (options.waitMs === undefined) await refuseImpossible(context, request.needs, !request.staysHere);

  const spare = new SpareGuard(context.machine, request);
  await spare.start();
  let exit: JobExit | undefined;
  let attempts = 0;
  const work: Work = async (placements, signal) => {
    const guard = await spare.takeFor(placements);
    const facts = { ...request.facts, TENURE_ATTEMPT: String(++attempts) };
    exit = await runMembers(context, { ...request, facts, guard }, placements, signal);
    return workEndOf(exit);
  };
  try {
    const chain = await startTask(context, commandSpec(context, request));
    const end = await runStep(context, chain, work, { ...options, spare, startsAtOnce: true });
    return { task: chain.id, end, exit };
  } finally {
    await spare.discard();
  }
}
