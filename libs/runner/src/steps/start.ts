import type { Context } from "@tenure/commands";
import { ignoreExpected, type Placement, printable, TenureError } from "@tenure/contracts";
import { scoped } from "@tenure/host";
import { OUTAGE_PAUSE_MS } from "@tenure/log";
import { type ClaimPipeline, type StepEnd, startStep } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import type { TaskChain } from "./chain.ts";
import { driveStep, fenceOf } from "./driver.ts";
import type { SpareGuard } from "./spare-guard.ts";
import { interruption, supersession } from "./stops.ts";

export interface StepOptions {
  /** Interrupts the step and cancels the task. A string as its reason names the cause, such as `SIGINT`. */
  readonly signal?: AbortSignal | undefined;
  /** How long to wait for units. By default, for ever. */
  readonly waitMs?: number | undefined;
  /** A pre-emption cancels the task, and is returned as the step's end. */
  readonly once?: boolean | undefined;
  /** For the job that the work will start. It is discarded if the work does not take it. */
  readonly spare?: SpareGuard | undefined;
  /**
   * After a wait, work on this host begins as soon as its claim is acknowledged, and the step's start is recorded beside
   * it. Only for work that does not read the task, and that nothing runs again by itself.
   */
  readonly startsAtOnce?: boolean | undefined;
  /** Called when the work has stopped for a pre-emption, and the step waits again. */
  onRequeued?(reason: string): void;
  /** Called whenever the reason for waiting changes. */
  onWaiting?(reason: string): void;
  /** Called when the step's end or release could not be recorded, which the reaper mends, or the driver warns. */
  onProblem?(message: string): void;
}

type Start = { readonly kind: "running"; readonly placements: readonly Placement[] };

/** Drives the step until it is Running, sleeping on the log in between. */
export function awaitStart(
  context: Context,
  claims: ClaimPipeline,
  chain: TaskChain,
  options: StepOptions,
): Promise<Start | StepEnd> {
  const { clock, machine } = context;
  const { spare } = options;
  const recordsLater = (placements: readonly Placement[]): boolean =>
    options.startsAtOnce === true &&
    chain.task.status === "Waiting" &&
    placements.every(({ host }) => host === machine.self.host);
  return scoped(options.signal, async (timeout, givesUp) => {
    if (options.waitMs !== undefined) clock.sleep(options.waitMs, timeout).then(givesUp);
    let reported: string | undefined;
    let isPrepared = false;
    while (!options.signal?.aborted) {
      let hadTurn = false;
      const onTurn = (): void => {
        hadTurn = true;
      };
      const attempt = await driveStep(chain, claims, { occupant: spare?.offer(), onTurn, recordsLater });
      if (attempt.kind === "running") {
        for (const warning of attempt.warnings ?? []) options.onProblem?.(`nvidia-smi says: ${printable(warning)}`);
        return attempt;
      }
      // A claim that is being given back may name the guard, and will then end it.
      if (hadTurn) await spare?.discard();
      if (attempt.kind === "pipeline-error") throw new TenureError("failed", attempt.message);
      if (attempt.kind === "chain-error" && attempt.error.kind === "refused")
        throw new TenureError("failed", attempt.error.message);
      const superseded = supersession(context, chain);
      if (superseded) return superseded;

      const reason =
        attempt.kind === "waiting" ? attempt.reason : `the store is not taking writes. ${attempt.error.message}`;
      if (reason !== reported) options.onWaiting?.(reason);
      reported = reason;
      if (attempt.kind === "waiting" && attempt.prepare) {
        void spare?.start().catch(ignoreExpected);
        if (!isPrepared) await attempt.prepare(spare?.offer());
        isPrepared = true;
      }
      if (attempt.kind === "waiting" && attempt.isProvisional) {
        // The units are as good as free, so `waitMs` does not cut this short.
        await scoped(options.signal, attempt.worthAskingAgain);
        continue;
      }
      await (attempt.kind === "waiting" ? attempt.worthAskingAgain(timeout) : clock.sleep(OUTAGE_PAUSE_MS, timeout));
      if (timeout.aborted && !options.signal?.aborted) return { kind: "no-capacity", reason };
    }
    return interruption(options.signal);
  });
}

/** Records the start of work that is under way. Its claim is in the log already, and names the task. */
export async function recordingStart<A>(
  { clock }: Context,
  chain: TaskChain,
  placements: readonly Placement[],
  { signal }: StepOptions,
  work: Promise<A>,
): Promise<A> {
  const record = chain.write(startStep(fenceOf(chain.task), placements), { outlast: "outages", signal });
  // The pause lets the job start first.
  const [, recorded] = await Promise.allSettled([work, clock.sleep(0).then(record)]);
  if (recorded.status === "rejected") throw recorded.reason;
  // A disk that was full may have room by now. If it has none, recording the step's end says so.
  if (E.isLeft(recorded.value) && recorded.value.left.kind === "refused") await record();
  return work;
}
