import type { JobOrder, JobSignal } from "@tenure/claims";
import type { Context } from "@tenure/commands";
import type { Placement } from "@tenure/contracts";
import type { Guard, JobExit, JobSpec } from "@tenure/host";
import { aborted, scoped, within } from "@tenure/host";
import { claimEnvironment, passGate } from "../claims/gate.ts";
import { STOP_GRACE_MS } from "../claims/reaper.ts";
import { confine, occupantOf } from "./confine.ts";
import type { WorkEnd } from "./run-step.ts";

export interface RemoteStart {
  readonly host: string;
  readonly port: number | undefined;
  readonly publicKey: string | undefined;
  signal(name: JobSignal): void;
}

export interface Job extends JobSpec {
  readonly command: readonly string[];
  /** Added to the environment of a job on this host only, because these values must stay out of the log. */
  readonly env?: Readonly<Record<string, string>>;
  /** Variables that tell nothing that the log does not, such as the task's id. A job gets them on any host. */
  readonly facts?: Readonly<Record<string, string>>;
  /** Sent before that SIGTERM. */
  readonly stopSignal?: NodeJS.Signals | undefined;
  /** One that was started ahead for this job, to shorten the gap between a grant and the work. */
  readonly guard?: Guard | undefined;
  /** Called just before the command starts. */
  onStart?(guard: Guard): void;
  /** Called in place of `onStart` for a job on another host, once its worker has taken it. */
  onRemoteStart?(job: RemoteStart): void;
  /** Called when the host of a job that may be running falls silent. */
  onRemoteSilence?(host: string): void;
  /** Called when the store is lost under a job on another host. */
  onRemoteLoss?(message: string): void;
  /** Has the worker of a job on another host choose a free port, for `{{port}}` in the command. */
  readonly listens?: boolean | undefined;
  readonly relay?: JobOrder["relay"];
  readonly meetingPort?: number | undefined;
  /** Takes, in place of `output`, what the worker of a job on another host writes to `output-<task>`. */
  onRemoteOutput?(chunk: Uint8Array): void;
}

export const KILLED: JobExit = { kind: "signalled", signal: "SIGKILL" };

/** Runs a command behind a guard, through the gate if it has units, until it exits or `signal` aborts. */
export async function runJob(
  context: Context,
  job: Job,
  placement: Placement | undefined,
  signal: AbortSignal,
): Promise<JobExit> {
  const { machine, clock } = context;
  const guard = job.guard ?? (await machine.startGuard(job));
  const occupant = occupantOf(context, guard, placement);
  let exit: JobExit | undefined;
  try {
    if (placement) await passGate(context, placement, occupant);
    const isFenced = await confine(context, guard, placement);
    if (!signal.aborted) {
      job.onStart?.(guard);
      guard.open(job.command, { ...job.env, ...job.facts, ...claimEnvironment(context, placement, job.env, isFenced) });
      exit = await scoped(signal, (stop) => Promise.race([guard.exit, aborted(stop).then(() => undefined)]));
    }
  } finally {
    if (!exit && job.stopSignal) guard.signal(job.stopSignal);
    // What a job with units leaves behind is evicted by their release, which cannot wait out a long grace.
    if (!exit || !placement || job.graceMs !== undefined)
      await machine.evict(occupant, exit ? 0 : (job.graceMs ?? STOP_GRACE_MS));
  }
  return exit ?? (await within(clock, 1000, guard.exit)) ?? KILLED;
}

/** How a shell reports that SIGHUP, SIGINT, SIGKILL or SIGTERM ended its command. */
const CODES_OF_KILLS = new Set([129, 130, 137, 143]);

export const succeeded = (exit: JobExit): boolean => exit.kind === "exited" && exit.code === 0;

export function workEndOf(exit: JobExit): WorkEnd {
  if (exit.outOfMemory) {
    const how = exit.kind === "exited" ? `exited with code ${exit.code}` : `killed by ${exit.signal}`;
    return { kind: "failed", reason: `${how}: out of memory`, wasCutShort: true };
  }
  if (exit.kind === "signalled")
    return { kind: "failed", reason: exit.reason ?? `killed by ${exit.signal}`, wasCutShort: true };
  if (succeeded(exit)) return { kind: "done" };
  return { kind: "failed", reason: `exited with code ${exit.code}`, wasCutShort: CODES_OF_KILLS.has(exit.code) };
}
