import { type Needs, type Occupant, type Placement, TenureError, type Waiter } from "@tenure/contracts";
import { scoped, within } from "@tenure/host";
import { KeyedMutex } from "@tenure/log";
import type { ClaimRequest } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { passGate } from "../claims/gate.ts";
import { startTask } from "./chain.ts";
import { refuseImpossible, runStep, type StepContext, type StepOptions, type Work } from "./run-step.ts";
import { untilStopped } from "./stops.ts";

interface CallerRequest {
  /** What `status` shows the units to be for. */
  readonly name: string;
  readonly cwd: string;
  readonly needs: Needs;
  readonly priority?: number | undefined;
  readonly timeLimitMs?: number | undefined;
  /** The work's signal aborts when an ordinary job needs the units. It is not run again. */
  readonly preemptible?: true | undefined;
}

type Request = CallerRequest & Pick<ClaimRequest, "onTurn">;

/** `signal` aborts when the work should end. Nothing can make it, so the units stay claimed until it has. */
type CallersWork<A> = (placements: readonly Placement[], signal: AbortSignal) => Promise<A>;

/** A wait as short as this is not worth the five appends of a task. */
const UNRECORDED_WAIT_MS = 50;

/** Takes units that are free, or soon are, and that nobody in the queue wants. That needs only one append. */
async function claimWithoutTask(
  context: StepContext,
  request: Request,
  occupant: Occupant,
): Promise<readonly Placement[] | undefined> {
  const { claims, clock, log } = context;
  const { needs, priority = 0, timeLimitMs, preemptible, name, onTurn } = request;
  const asker = { task: occupant.id, key: log.key, host: occupant.process.host, anywhere: false };
  const waiter: Waiter = { ...asker, needs, priority, arrival: Number.MAX_SAFE_INTEGER, timeLimitMs, preemptible };
  const deadline = clock.elapsed() + UNRECORDED_WAIT_MS;
  while (clock.elapsed() < deadline) {
    const asked = await claims.claim({ waiter, taskless: true, command: [name], occupant, onTurn })();
    if (E.isLeft(asked)) throw new TenureError("failed", asked.left.message);
    const answer = asked.right;
    if (answer.kind === "Active") return answer.placements;
    await scoped(undefined, (signal) => within(clock, deadline - clock.elapsed(), answer.worthAskingAgain(signal)));
  }
  return undefined;
}

async function workWithoutTask(
  context: StepContext,
  placements: readonly Placement[],
  { timeLimitMs }: CallerRequest,
  work: Work,
  { signal, onProblem }: StepOptions,
): Promise<void> {
  try {
    if (!signal?.aborted)
      await untilStopped(context, { placements, timeLimitMs, onWarning: onProblem }, signal, (stop) =>
        work(placements, stop),
      );
  } finally {
    const released = await context.claims.release(placements, "its caller was done with it")();
    if (E.isLeft(released)) onProblem?.(released.left.message);
  }
}

async function workInTurn(
  context: StepContext,
  request: CallerRequest,
  occupant: Occupant,
  work: Work,
  options: StepOptions,
): Promise<string> {
  const { name, cwd, needs, priority, timeLimitMs, preemptible } = request;
  if (options.waitMs === undefined) await refuseImpossible(context, needs, false);
  const steps = [{ name: "claim", run: [name], needs, timeLimitMs, preemptible }];
  const chain = await startTask(context, { kind: "claim", name, steps, cwd, priority });
  const gated: Work = async (placements, signal) => {
    for (const placement of placements) await passGate(context, placement, occupant);
    return work(placements, signal);
  };
  const end = await runStep(context, chain, gated, { ...options, once: true });
  return end.kind === "done" ? "done" : end.reason;
}

const notGranted = (reason: string): TenureError =>
  new TenureError("incomplete", `The units were not granted: ${reason}.`);

async function claimAndWork<A>(
  context: StepContext,
  request: Request,
  callersWork: CallersWork<A>,
  options: StepOptions,
): Promise<A> {
  const occupant: Occupant = { kind: "caller", id: context.newId(), process: context.machine.self };
  let result: Promise<A> | undefined;
  const work: Work = async (placements, signal) => {
    result = callersWork(placements, signal);
    await result;
    return { kind: "done" };
  };
  if (options.signal?.aborted) throw notGranted("interrupted");
  const placements = await claimWithoutTask(context, request, occupant);
  if (placements) await workWithoutTask(context, placements, request, work, options);
  const reason = placements ? "interrupted" : await workInTurn(context, request, occupant, work, options);
  if (!result) throw notGranted(reason);
  return result;
}

/**
 * Runs functions of the calling process under claims on this host. Requests that are alike stand in a line here, and
 * only the first is in the queue, so a thousand at once cost no more than a thousand in turn.
 */
export class CallerClaims {
  private readonly lines = new KeyedMutex();

  constructor(private readonly context: StepContext) {}

  /** The function's result, or its error, is passed on. */
  async withClaim<A>(request: CallerRequest, work: CallersWork<A>, options: StepOptions = {}): Promise<A> {
    const { clock } = this.context;
    const deadline = clock.elapsed() + (options.waitMs ?? Number.POSITIVE_INFINITY);
    const place = this.lines.join(
      JSON.stringify([request.needs, request.priority, request.timeLimitMs, request.preemptible]),
    );
    const leaveAndWork: CallersWork<A> = (placements, signal) => {
      place.leave();
      return work(placements, signal);
    };
    try {
      const mayGiveUp = options.signal !== undefined || options.waitMs !== undefined;
      await (mayGiveUp
        ? scoped(options.signal, (signal) =>
            Promise.race([place.turn, clock.sleep(deadline - clock.elapsed(), signal)]),
          )
        : place.turn);
      const waitMs = options.waitMs === undefined ? undefined : Math.max(0, deadline - clock.elapsed());
      return await claimAndWork(this.context, { ...request, onTurn: place.leave }, leaveAndWork, {
        ...options,
        waitMs,
      });
    } finally {
      place.leave();
    }
  }
}
