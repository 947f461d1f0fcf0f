import type { Clock } from "@tenure/contracts";
import type { Allowance, CallFailure, Reply } from "@tenure/evals/calls";
import {
  type Attempt,
  type CallResult,
  Limiter,
  type LimiterSettings,
  type TargetQueue,
  traitsOf,
  type Withdrawn,
} from "@tenure/evals/limiter";
import type { PlannedCase } from "@tenure/evals/plan";
import type { TargetSpec } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";

/** What the limiter can learn from an answer. */
export interface Measured {
  readonly reply?: Reply | undefined;
  readonly allowances?: readonly Allowance[] | undefined;
}

/** One attempt at a call. It never rejects, and ends soon after `signal` aborts. */
export type Try<A> = (signal: AbortSignal, attempt: number) => Promise<E.Either<CallFailure, A>>;

export type Dispatched<A> = { readonly attempts: number } & (
  | { readonly kind: "answered"; readonly value: A }
  | { readonly kind: "failed"; readonly failure: CallFailure }
  /** Its queue was closed, and the call stays undone. */
  | { readonly kind: "stopped"; readonly reason: string }
);

export interface Request<A> {
  /** The case that it is for, if any. */
  readonly planned?: PlannedCase | undefined;
  readonly attempt: Try<A>;
  /** The same call with a harmless prompt, which tells a rejected prompt from rejected settings. */
  readonly probe?: Try<Measured> | undefined;
  readonly isPreferred?: (() => boolean) | undefined;
}

interface Job extends Request<Measured> {
  readonly queue: CallQueue;
  attempts: number;
  done(result: Dispatched<Measured>): void;
}

/** The way to one target or judge. */
export interface CallQueue {
  readonly target: TargetQueue<Job>;
  readonly signal: AbortSignal;
}

export interface FinishedAttempt {
  readonly planned: PlannedCase | undefined;
  readonly number: number;
  readonly queue: CallQueue;
  readonly result: E.Either<CallFailure, Measured>;
  /** Whether Tenure gave the call up. */
  readonly wasAbandoned: boolean;
}

/** Has a say in what starts. Call `pump` when it would say yes again. */
export interface DispatchHooks {
  mayStart(inFlight: number): boolean;
  onFinished(attempt: FinishedAttempt): void;
  /** A caller is about to get its answer or failure. */
  onSettled(): void;
}

export const settled = <A>(result: E.Either<CallFailure, A>, attempts: number): Dispatched<A> =>
  E.isRight(result)
    ? { kind: "answered", value: result.right, attempts }
    : { kind: "failed", failure: result.left, attempts };

const GIVEN_UP = "The call was given up.";

/** What an attempt gives if its server has gone. It does not count, and the call waits for another. */
export const WITHDRAWN: CallFailure = { kind: "infrastructure", message: "Its server has gone." };

const CHARACTERS_PER_TOKEN = 4;
/** A server reads about this many tokens of a prompt in the time that it takes to write one. */
const READ_PER_WRITTEN = 16;

function workIn({ usage, text, reasoning = "" }: Reply): number {
  const written = usage?.outputTokens || (text.length + reasoning.length) / CHARACTERS_PER_TOKEN;
  return Math.max(1, written + (usage?.inputTokens ?? 0) / READ_PER_WRITTEN);
}

function asCallResult(result: E.Either<CallFailure, Measured>, signal: AbortSignal): CallResult | Withdrawn {
  if (E.isLeft(result))
    return signal.aborted ? { kind: "abandoned" } : result.left === WITHDRAWN ? { kind: "withdrawn" } : result.left;
  const { reply, allowances } = result.right;
  const tokens = reply?.usage && reply.usage.inputTokens + reply.usage.outputTokens;
  return { kind: "answered", tokens, work: reply && workIn(reply), firstTokenMs: reply?.firstTokenMs, allowances };
}

/** Performs calls when the limiter says so, retries included. */
export class Dispatcher {
  readonly limiter: Limiter<Job>;
  private readonly open = new Set<CallQueue>();
  private alarm: { readonly at: number; readonly cancel: AbortController } | undefined;
  private stopped: string | undefined;
  private isPumping = false;

  constructor(
    private readonly clock: Clock,
    settings: LimiterSettings,
    private readonly hooks?: DispatchHooks,
  ) {
    this.limiter = new Limiter(settings);
  }

  /** When `signal` aborts, the queue closes and its calls in flight are given up. */
  openQueue(provider: string | undefined, signal: AbortSignal, spec?: Partial<TargetSpec>): CallQueue {
    const queue = { target: this.limiter.addTarget(provider, traitsOf(spec)), signal };
    this.open.add(queue);
    if (this.stopped !== undefined || signal.aborted) this.close(queue, this.stopped);
    else signal.addEventListener("abort", () => this.close(queue), { once: true });
    return queue;
  }

  /** Says how many servers now share the queue's calls, and the most calls that it may have in flight. */
  setServers(queue: CallQueue, servers: number, most?: number): void {
    this.limiter.setServers(queue.target, servers, most);
    this.pump();
  }

  /** Its waiting calls stop. Those in flight still finish. */
  close(queue: CallQueue, reason = GIVEN_UP): void {
    this.open.delete(queue);
    for (const job of this.limiter.stopTarget(queue.target, reason)) {
      job.done({ kind: "stopped", reason, attempts: job.attempts });
    }
    this.pump();
  }

  /** Closes every queue, and any that is opened later. */
  stop(reason: string): void {
    this.stopped ??= reason;
    for (const queue of this.open) this.close(queue, reason);
  }

  call<A extends Measured>(queue: CallQueue, request: Request<A>): Promise<Dispatched<A>> {
    const reason = queue.target.stopped;
    if (reason !== undefined) return Promise.resolve({ kind: "stopped", reason, attempts: 0 });
    return new Promise((done) => {
      const { planned, probe, isPreferred } = request;
      const traits = {
        group: planned && JSON.stringify([planned.eval, planned.params]),
        canProbe: probe !== undefined,
        isPreferred,
      };
      this.limiter.add(queue.target, { queue, attempts: 0, done: done as Job["done"], ...request }, traits);
      this.pump();
    });
  }

  /** Starts whatever may start now, and sets an alarm for whatever may start later. */
  pump(): void {
    if (this.isPumping) return;
    this.isPumping = true;
    const { limiter, clock, hooks } = this;
    let wakeAt = this.stopped === undefined ? limiter.wakeAt() : Number.POSITIVE_INFINITY;
    while (wakeAt <= clock.elapsed()) {
      const attempt = hooks?.mayStart(limiter.inFlight) === false ? undefined : limiter.start(clock.elapsed());
      if (attempt) void this.perform(attempt);
      wakeAt = attempt ? limiter.wakeAt() : Number.POSITIVE_INFINITY;
    }
    this.isPumping = false;
    this.setAlarm(wakeAt);
  }

  private setAlarm(at: number): void {
    if (at === (this.alarm?.at ?? Number.POSITIVE_INFINITY)) return;
    this.alarm?.cancel.abort();
    this.alarm = undefined;
    if (at === Number.POSITIVE_INFINITY) return;
    const cancel = new AbortController();
    this.alarm = { at, cancel };
    this.clock.sleep(Math.ceil(at - this.clock.elapsed()), cancel.signal).then(() => {
      if (cancel.signal.aborted) return;
      this.alarm = undefined;
      this.pump();
    });
  }

  private async perform(attempt: Attempt<Job>): Promise<void> {
    const { job, number, isProbe } = attempt;
    const { queue, planned } = job;
    if (!isProbe) job.attempts = number;
    const result = await ((isProbe && job.probe) || job.attempt)(queue.signal, number);
    const seen = asCallResult(result, queue.signal);
    const decision = this.limiter.finish(attempt, seen, this.clock.elapsed());
    const wasAbandoned = seen.kind === "abandoned" || seen.kind === "withdrawn";
    this.hooks?.onFinished({ planned, number, queue, result, wasAbandoned });

    const { attempts } = job;
    if (seen.kind === "abandoned") job.done({ kind: "stopped", reason: GIVEN_UP, attempts });
    else if (decision.kind === "stopped") job.done({ ...decision, attempts });
    else if (decision.kind === "settled") this.settle(job, result);
    for (const { job, failure } of this.limiter.explained(queue.target)) {
      this.settle(job, E.left({ ...failure, kind: "subject" }));
    }
    if (queue.target.stopped !== undefined) this.close(queue, queue.target.stopped);
    this.pump();
  }

  private settle({ done, attempts }: Job, result: E.Either<CallFailure, Measured>): void {
    this.hooks?.onSettled();
    done(settled(result, attempts));
  }
}
