import { type Placement, TenureError } from "@tenure/contracts";
import type { Guard } from "@tenure/host";
import { inputsOf, type Step, type StepResult, secretsOf, type Variables } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { hiding, type TaskOutput, withOutput } from "../output/write.ts";
import { workEndOf } from "../steps/job.ts";
import { runMembers } from "../steps/members.ts";
import type { WorkEnd } from "../steps/run-step.ts";
import { SpareGuard } from "../steps/spare-guard.ts";
import type { TaskSession } from "./session.ts";

export function variablesOf({ chain, inherited }: TaskSession, step: Step, results: readonly StepResult[]): Variables {
  const inputs = inputsOf(chain.task.spec, results);
  return { ...inherited, ...inputs, ...step.env, TENURE_TASK: chain.id, TENURE_STEP: step.name };
}

/** In a task of several steps, what is kept starts with a heading. The terminal has its lines of progress for that. */
export function withStepOutput<A>(
  { context, chain, options }: TaskSession,
  heading: string,
  work: (output: TaskOutput) => Promise<A>,
): Promise<A> {
  const title = chain.task.spec.steps.length > 1 ? `--- ${heading}\n` : undefined;
  return withOutput(context, chain.id, { ...hiding(options.output, secretsOf(chain.task.spec)), title }, work);
}

export interface Launch {
  readonly command: readonly string[];
  readonly variables: Variables;
  readonly placements: readonly Placement[];
  readonly output: TaskOutput;
  readonly graceMs?: number | undefined;
  readonly guard?: Guard | undefined;
}

/** The guard of a step's command. It may be started while the step waits, before its output is open. */
export interface StepGuard {
  readonly spare: SpareGuard;
  output?: TaskOutput;
}

export function stepGuard({ context, chain }: TaskSession, { graceMs }: Step): StepGuard {
  const onChunk = (chunk: Uint8Array): unknown => guard.output?.onChunk(chunk);
  const guard: StepGuard = {
    spare: new SpareGuard(context.machine, { cwd: chain.task.spec.cwd, graceMs, output: { onChunk } }),
  };
  return guard;
}

const isElsewhere = ({ context }: TaskSession, placements: readonly Placement[]): boolean =>
  placements.some(({ host }) => host !== context.machine.self.host);

/** Runs one of the task's commands. One that cannot be started, or is lost track of, has failed. */
export async function launch(session: TaskSession, what: Launch, signal: AbortSignal): Promise<WorkEnd> {
  const { command, variables, placements, output, graceMs, guard } = what;
  const { cwd } = session.chain.task.spec;
  let mayHaveStarted = false;
  const onStart = (): void => {
    mayHaveStarted = true;
  };
  try {
    const job = {
      command,
      cwd,
      graceMs,
      guard,
      facts: variables,
      output,
      onStart,
      onRemoteStart: onStart,
      onRemoteOutput: output.onRelayed,
    };
    return workEndOf(await runMembers(session.context, job, placements, signal));
  } catch (error) {
    if (!(error instanceof TenureError)) throw error;
    return { kind: "failed", reason: error.message, wasCutShort: mayHaveStarted };
  }
}

export async function runCommandStep(
  session: TaskSession,
  step: Step,
  { command, placements, output }: Omit<Launch, "variables">,
  ahead: StepGuard,
  signal: AbortSignal,
): Promise<WorkEnd> {
  const { spec, results, attempts } = session.chain.task;
  const outputFile = session.options.newOutputFile(isElsewhere(session, placements) ? spec.cwd : undefined);
  const variables = {
    ...variablesOf(session, step, results),
    TENURE_ATTEMPT: String(attempts),
    TENURE_OUTPUT: outputFile.path,
  };
  ahead.output = output;
  const guard = await ahead.spare.takeFor(placements);
  const end = await launch(session, { command, variables, placements, output, graceMs: step.graceMs, guard }, signal);
  const handed = outputFile.collect();
  if (end.kind !== "done") return end;
  // The command has had its effect, so this must not pass for a failure that is safe to repeat.
  return E.isLeft(handed)
    ? { kind: "failed", reason: handed.left, wasCutShort: true }
    : { ...end, output: handed.right };
}
