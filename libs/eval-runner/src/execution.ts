import { setMaxListeners } from "node:events";
import type { CallFailure } from "@tenure/evals/calls";
import { isWorthRecording, type ProviderLimit, settingsOf } from "@tenure/evals/limiter";
import { Matrix, type Plan } from "@tenure/evals/plan";
import {
  Budget,
  type CaseCounts,
  changeLimit,
  countsOf,
  hasKnownCost,
  isSkip,
  noteFailedAttempt,
  type Replica,
  type Run,
  type RunSession,
  type RunSettings,
  stopTarget,
} from "@tenure/evals/runs";
import { StoreError } from "@tenure/log";
import type { Runtime } from "@tenure/runner";
import * as E from "fp-ts/lib/Either.js";
import { type CallQueue, Dispatcher, type DispatchHooks, type FinishedAttempt } from "./cases/dispatcher.ts";
import type { Lockstep } from "./cases/lockstep.ts";
import { Recorder } from "./record/recorder.ts";
import type { RunStream } from "./record/run-stream.ts";

export interface Progress extends CaseCounts {
  readonly spentUsd: number;
  readonly providers: readonly ProviderLimit[];
  /** The servers of served targets that are running or waiting for units. */
  readonly replicas: readonly Replica[];
  /** Targets whose pending cases wait for a resume. */
  readonly stopped: readonly string[];
}

export interface RunOptions extends RunSettings {
  /** For the environment of a `serve` command, such as the outputs of a workflow's earlier steps. */
  readonly variables?: Readonly<Record<string, string>> | undefined;
  /** Also sends what model servers print to the log, as a detached task must. */
  readonly sharesOutput?: boolean | undefined;
  /** Ends the run early, and leaves it resumable. A string as its reason names the cause, such as `SIGINT`. */
  readonly signal?: AbortSignal | undefined;
  /** `progress` may be asked at any time, and costs little. */
  onStart?(run: { readonly id: string; progress(): Progress }): void;
  /** Gets a sentence on whatever someone watching would want to know. */
  onNotice?(message: string): void;
}

function noticeOf(provider: string, { kind, sign }: CallFailure): string | undefined {
  if (sign === "loading") return `waiting for ${provider} to load its model`;
  if (sign === "overloaded") return `${provider} is overloaded, so it gets fewer calls at once`;
  return kind === "infrastructure" ? `the first failed call to ${provider}` : undefined;
}

/** How long the calls in flight, which will be billed, may take to finish once the store has failed for good. */
const LAST_CALLS_MS = 20_000;

export interface SessionContext {
  readonly runtime: Runtime;
  readonly stream: RunStream;
  readonly plan: Plan;
  readonly session: RunSession;
  readonly options: RunOptions;
  /** Gives up the calls in flight. */
  readonly signal: AbortSignal;
  abort(): void;
}

/** What the cases of one start or resume share: the limiter, the backlog, the budget and the recorder. */
export class Execution implements DispatchHooks {
  readonly matrix: Matrix;
  readonly dispatcher: Dispatcher;
  readonly recorder: Recorder;
  readonly budget: Budget;
  /** Why no more calls start, if the budget is why. */
  haltedBecause: string | undefined;
  /** Under `--until-decided`. */
  lockstep: Lockstep | undefined;
  failure: { readonly error: unknown } | undefined;
  replicas = (): readonly Replica[] => [];
  /** Whether a served target is yet to be ready, and others can wait for it without keeping it from its units. */
  awaitsServer = (): boolean => false;
  private readonly halting = new AbortController();
  private readonly limits = new Map<string, ProviderLimit & { readonly at: number }>();
  /** Each kind of trouble with a provider is told once, since retries would hide a wrong address for minutes. */
  private readonly told = new Set<string>();
  private readonly whyNoCost = new WeakMap<CallQueue, string>();
  /** Calls that have ended, and whose results the store has yet to acknowledge. */
  private backlog = 0;

  constructor(readonly context: SessionContext) {
    const { runtime, stream, plan, session, signal } = context;
    const { term, pacing, maxCostUsd } = session;
    this.matrix = new Matrix(plan.evals);
    this.budget = new Budget(stream.run, maxCostUsd);
    this.dispatcher = new Dispatcher(runtime.clock, settingsOf(pacing.concurrency), this);
    this.recorder = new Recorder(stream, {
      clock: runtime.clock,
      term,
      signal,
      spending: () => this.budget.spending,
      isUrgent: (waiting) => waiting >= this.cap || this.backlog > this.cap || this.dispatcher.limiter.inFlight === 0,
      onOutage: (cause) => this.notify(`the store is not taking writes, so the run waits. ${cause}`),
      onFailure: (error) => this.fail(error),
    });
    // Each target listens to both, and Node warns of a leak at the eleventh listener.
    setMaxListeners(0, signal, this.halted);
    if (signal.aborted) this.halting.abort();
    signal.addEventListener("abort", () => this.halting.abort());
  }

  get run(): Run {
    return this.context.stream.run;
  }

  /** The most calls in flight. With automatic concurrency, it changes. */
  get cap(): number {
    return this.dispatcher.limiter.capacity;
  }

  /** Aborts once no more work should begin. */
  get halted(): AbortSignal {
    return this.halting.signal;
  }

  progress(): Progress {
    const providers = this.dispatcher.limiter.limits(this.context.runtime.clock.elapsed());
    const stopped = [...this.run.notes].filter(([, { skipped }]) => !skipped).map(([target]) => target);
    return {
      ...countsOf(this.run),
      spentUsd: this.budget.spending.spentUsd,
      providers,
      replicas: this.replicas(),
      stopped,
    };
  }

  notify(message: string): void {
    this.context.options.onNotice?.(message);
  }

  fail(error: unknown): void {
    const { runtime, signal, abort } = this.context;
    this.failure ??= { error };
    if (!(error instanceof StoreError)) {
      abort();
      return;
    }
    this.halting.abort();
    this.dispatcher.stop(error.message);
    runtime.clock.sleep(LAST_CALLS_MS, signal).then(() => abort());
  }

  /** Resolves once all that the run has found and spent is recorded, and rejects if the run has failed. */
  async finish(): Promise<void> {
    await this.recorder.flush();
    if (this.budget.spending.spentUsd > this.run.spentUsd) this.recorder.noteSpending();
    await this.recorder.flush();
    if (this.failure) throw this.failure.error;
  }

  /** Records why a target does no more. If the whole run is ending, that is the only reason worth giving. */
  stopTarget(target: string, reason: string, isOptional = false): void {
    const stop = { target, reason, isOptional };
    const skips = isSkip(this.run, stop);
    if (this.halted.aborted && !skips) return;
    this.lockstep?.comparisons.leaveOut(target, skips ? "skipped" : "stopped");
    this.notify(`${skips ? "skipped" : "stopped"} ${target}: ${reason}`);
    this.recorder.note(stopTarget(this.context.session.term, stop));
  }

  /** Takes one call's result out of the backlog. */
  acknowledge(): void {
    this.backlog -= 1;
    this.dispatcher.pump();
  }

  /** A kill loses the calls in flight and the backlog, so together they stay within twice the cap. */
  mayStart(inFlight: number): boolean {
    if (this.budget.allows(inFlight)) return inFlight + this.backlog < 2 * this.cap;
    if (inFlight === 0) {
      this.haltedBecause = this.budget.whyExhausted;
      this.halting.abort();
      this.dispatcher.stop(this.haltedBecause);
    }
    return false;
  }

  /** Under a cap on cost, the queue closes at an answer whose cost is unknown. `why` ends the message. */
  requireCosts(queue: CallQueue, why: string): void {
    if (this.budget.capUsd !== undefined) this.whyNoCost.set(queue, why);
  }

  onSettled(): void {
    this.backlog += 1;
  }

  onFinished(attempt: FinishedAttempt): void {
    const { queue, result, wasAbandoned } = attempt;
    this.pay(attempt);
    if (wasAbandoned) return;
    const now = this.dispatcher.limiter.limitOf(queue.target, this.context.runtime.clock.elapsed());
    if (E.isLeft(result)) this.noteFailure(attempt, now.provider, result.left);
    this.noteLimit(now);
  }

  private pay({ planned, queue, result }: FinishedAttempt): void {
    const target = planned?.target ?? "";
    if (E.isLeft(result)) {
      if (!result.left.costUsd) return;
      this.budget.pay(target, result.left.costUsd);
      this.recorder.noteSpending();
      return;
    }
    const { reply } = result.right;
    this.budget.pay(target, reply?.costUsd);
    const why = this.whyNoCost.get(queue);
    if (why === undefined || reply === undefined || hasKnownCost(reply)) return;
    this.dispatcher.close(queue, `--max-cost cannot be enforced, since ${why}`);
  }

  private noteFailure({ planned, number }: FinishedAttempt, provider: string, failure: CallFailure): void {
    const { kind, sign, message } = failure;
    if (kind === "subject") return;
    const notice = noticeOf(provider, failure);
    if (notice !== undefined && !this.told.has(notice)) this.notify(`${notice}: ${message}`);
    // A wait of minutes would otherwise be thousands of events that all say the same.
    else if (sign === "loading") return;
    if (notice !== undefined) this.told.add(notice);
    const failed = { key: planned?.key ?? "", provider, attempt: number, message };
    const { term } = this.context.session;
    this.recorder.note(noteFailedAttempt(term, { ...failed, kind: sign === "overloaded" ? "rate-limited" : kind }));
  }

  private noteLimit(now: ProviderLimit): void {
    const { term } = this.context.session;
    const { provider, limit, perSecond, isAutomatic, servers } = now;
    const at = this.context.runtime.clock.elapsed();
    const last = this.limits.get(provider);
    if (last && !isWorthRecording(now, last, at - last.at)) return;
    this.limits.set(provider, { ...now, at });
    const pace = perSecond === undefined ? undefined : Number(perSecond.toPrecision(3));
    this.recorder.note(
      changeLimit(term, {
        provider,
        limit,
        perSecond: pace,
        ...(isAutomatic && { auto: true }),
        ...(servers > 1 && { servers }),
      }),
    );
  }
}
