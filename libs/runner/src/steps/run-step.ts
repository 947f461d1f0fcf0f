import {
  type Asker,
  type CandidateIsland,
  candidateIslands,
  couldEverFit,
  describeNeeds,
  whyNoMatch,
} from "@tenure/claims";
import type { Context } from "@tenure/commands";
import { messageOf, type Needs, type Placement, TenureError } from "@tenure/contracts";
import { fleetOf } from "@tenure/projections";
import { allowedGpus } from "@tenure/queries";
import { type ClaimPipeline, endStep, type StepEnd, type Stop, timeLimitOf, type WorkEnd } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { announceCapacity } from "../claims/budget-check.ts";
import { surveyGpus } from "../gpus/survey.ts";
import type { TaskChain } from "./chain.ts";
import { fenceOf } from "./driver.ts";
import { keepEnd } from "./kept-ends.ts";
import { awaitStart, recordingStart, type StepOptions } from "./start.ts";
import { interruption, untilStopped } from "./stops.ts";

export type { StepEnd, StepOptions, WorkEnd };

export interface StepContext extends Context {
  readonly claims: ClaimPipeline;
}

/** Does a step's work on its units. It must end soon after `signal` aborts. */
export type Work = (placements: readonly Placement[], signal: AbortSignal) => Promise<WorkEnd>;

async function conclude(
  context: StepContext,
  chain: TaskChain,
  placements: readonly Placement[],
  end: StepEnd,
  { signal, onProblem }: StepOptions,
): Promise<void> {
  // A step that is pre-empted before its start is recorded is still in the queue.
  const isQueued = end.kind === "preempted" && chain.task.status === "Waiting";
  const command = isQueued ? undefined : endStep(fenceOf(chain.task), end);
  // The result of work that was done is worth outlasting an outage for.
  const wasWorked = chain.task.status === "Running" && !signal?.aborted;
  const [released, written] = await Promise.all([
    context.claims.release(placements, end.kind === "done" ? "done" : end.reason)(),
    command && chain.write(command, wasWorked ? { outlast: "outages", signal } : {})(),
  ]);
  const unreleased = E.isLeft(released) ? released.left.message : "";
  if (unreleased) onProblem?.(unreleased);
  if (!written || E.isRight(written)) return;
  if (!unreleased.includes(written.left.message)) onProblem?.(written.left.message);
  if (chain.task.status === "Running" && written.left.kind !== "superseded" && keepEnd(context, chain, end)) {
    onProblem?.(
      "The result is kept on this host. The next job or `tenure reap` here records it, if the store has the task.",
    );
  }
}

/** Every way out of here releases the units. */
async function runOnce(context: StepContext, chain: TaskChain, work: Work, options: StepOptions): Promise<StepEnd> {
  let placements: readonly Placement[] = [];
  let end: StepEnd;
  try {
    const start = await awaitStart(context, context.claims, chain, options);
    if (start.kind === "running") placements = start.placements;
    const terms = { chain, placements, timeLimitMs: timeLimitOf(chain.task), onWarning: options.onProblem };
    if (start.kind !== "running") end = start;
    else if (options.signal?.aborted) end = interruption(options.signal);
    else {
      end = await untilStopped(context, terms, options.signal, (signal) =>
        chain.task.status === "Running"
          ? work(placements, signal)
          : recordingStart(context, chain, placements, options, work(placements, signal)),
      );
    }
  } catch (error) {
    await conclude(context, chain, placements, { kind: "failed", reason: messageOf(error) }, options);
    throw error;
  }
  const givesUp = end.kind === "preempted" && options.once;
  await conclude(context, chain, placements, givesUp ? { ...(end as Stop), kind: "interrupted" } : end, options);
  return end;
}

/** Takes a task's current step from waiting to its recorded end. After a pre-emption, `work` is called again. */
export async function runStep(
  context: StepContext,
  chain: TaskChain,
  work: Work,
  options: StepOptions = {},
): Promise<StepEnd> {
  for (;;) {
    const end = await runOnce(context, chain, work, options).finally(() => options.spare?.discard());
    if (end.kind !== "preempted" || chain.task.status !== "Waiting") return end;
    options.onRequeued?.(end.reason);
  }
}

/** For commands in the foreground, which should not wait for what no island could ever give. It finds new GPUs. */
export async function refuseImpossible(context: Context, needs: Needs, anywhere = true): Promise<void> {
  const { state, clock, log, machine } = context;
  const candidates = (): CandidateIsland[] => candidateIslands(fleetOf(state), clock.now());
  const asker = (): Asker => ({
    key: log.key,
    host: machine.self.host,
    anywhere,
    needs,
    allowedGpus: allowedGpus(context),
  });
  await announceCapacity(context, needs);
  if (couldEverFit(candidates(), asker())) return;
  const { reading } = await surveyGpus(context, log.closed);
  if (couldEverFit(candidates(), asker())) return;
  const isRelevant = reading.kind === "failed" || (reading.kind === "absent" && needs.gpus !== undefined);
  const cause = `${whyNoMatch(candidates(), asker())}${isRelevant ? `, and ${reading.why}` : ""}`;
  throw new TenureError(
    "input",
    `Nothing here could ever give ${describeNeeds(needs)}: ${cause}. ` +
      "Ask for less, declare an island with `tenure island add NAME --units N`, or pass --wait to wait for one.",
  );
}
