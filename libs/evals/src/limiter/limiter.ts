import { formatDuration } from "@tenure/contracts";
import type { Allowance, CallFailure } from "../calls/index.ts";
import { rateOf } from "./pace.ts";
import { Queue } from "./queue.ts";
import { backoffMs, ceilingOf, globalCap, type LimiterSettings } from "./settings.ts";
import * as throttles from "./throttle.ts";

export type CallResult =
  | {
      readonly kind: "answered";
      readonly tokens?: number | undefined;
      readonly allowances?: readonly Allowance[] | undefined;
    }
  /** The caller gave the call up, so it says nothing about the provider. */
  | { readonly kind: "abandoned" }
  | CallFailure;

export type Verdict =
  /** The result stands, be it an answer or a failure. */
  | { readonly kind: "settled" }
  | { readonly kind: "requeued" }
  /** The lane is closed, and the job stays undone. */
  | { readonly kind: "stopped"; readonly reason: string };

/** What a provider is allowed now. */
export interface ProviderLimit {
  readonly provider: string;
  readonly limit: number;
  readonly inFlight: number;
  /** Present once calls are paced. */
  readonly perSecond: number | undefined;
  readonly pausedForMs: number;
}

interface Provider {
  readonly name: string;
  throttle: throttles.Throttle;
  /** A moving mean, to weigh a call against an allowance of tokens. */
  tokensPerCall: number;
}

interface Entry<Job> {
  readonly job: Job;
  attempts: number;
  retries: number;
  /** The provider's count of answers when this job was queued or last tried. */
  answeredBefore: number;
}

/** The jobs of one target or judge. Only the limiter changes it. */
export interface Lane<Job> {
  readonly provider: Provider;
  readonly queue: Queue<Entry<Job>>;
  /** Why it takes no more jobs. */
  stopped: string | undefined;
  failingSince: number | undefined;
  lastTurn: number;
}

export interface Attempt<Job> {
  readonly job: Job;
  /** From 1. */
  readonly number: number;
  readonly lane: Lane<Job>;
  readonly entry: Entry<Job>;
  readonly ticket: throttles.Ticket;
}

/** The bucket of the lanes that name no provider. */
export const DEFAULT_PROVIDER = "default";

const SETTLED: Verdict = { kind: "settled" };

/**
 * Says which job may start and when to ask again. It performs nothing and reads no clock: the same calls
 * with the same times give the same answers. Each costs time in the number of lanes, not of jobs.
 */
export class Limiter<Job> {
  readonly #settings: LimiterSettings;
  readonly #providers = new Map<string, Provider>();
  readonly #lanes = new Set<Lane<Job>>();
  #inFlight = 0;
  #turns = 0;

  constructor(settings: LimiterSettings) {
    this.#settings = settings;
  }

  get inFlight(): number {
    return this.#inFlight;
  }

  openLane(providerName = DEFAULT_PROVIDER): Lane<Job> {
    const { adaptive, baseBackoffMs } = this.#settings;
    const provider = this.#providers.get(providerName) ?? {
      name: providerName,
      throttle: throttles.newThrottle({ ceiling: ceilingOf(this.#settings, providerName), adaptive, baseBackoffMs }),
      tokensPerCall: 0,
    };
    this.#providers.set(providerName, provider);
    const lane: Lane<Job> = { provider, queue: new Queue(), stopped: undefined, failingSince: undefined, lastTurn: 0 };
    this.#lanes.add(lane);
    return lane;
  }

  /** Gives back the jobs that were waiting. Those in flight still finish. */
  closeLane(lane: Lane<Job>, reason: string): Job[] {
    lane.stopped ??= reason;
    this.#lanes.delete(lane);
    return lane.queue.drain().map(({ job }) => job);
  }

  add(lane: Lane<Job>, job: Job): void {
    lane.queue.push({ job, attempts: 0, retries: 0, answeredBefore: lane.provider.throttle.answered });
  }

  /** When `start` will next give an attempt: Infinity until a job is added or finishes. */
  wakeAt(): number {
    let earliest = Infinity;
    if (this.#inFlight >= globalCap(this.#settings)) return earliest;
    for (const lane of this.#lanes) earliest = Math.min(earliest, opensAt(lane));
    return earliest;
  }

  /** A free slot goes to the provider with the fewest calls in flight, so that a slow one cannot gather them all. */
  start(now: number): Attempt<Job> | undefined {
    if (this.#inFlight >= globalCap(this.#settings)) return undefined;
    let lane: Lane<Job> | undefined;
    for (const other of this.#lanes) if (opensAt(other) <= now && (!lane || goesBefore(other, lane))) lane = other;
    const entry = lane?.queue.take(now);
    if (!lane || !entry) return undefined;
    const [throttle, ticket] = throttles.started(lane.provider.throttle, now);
    lane.provider.throttle = throttle;
    lane.lastTurn = ++this.#turns;
    this.#inFlight += 1;
    return { job: entry.job, number: ++entry.attempts, lane, entry, ticket };
  }

  /** After a `stopped` verdict, close the lane. */
  finish(attempt: Attempt<Job>, result: CallResult, now: number): Verdict {
    const { lane } = attempt;
    this.#inFlight -= 1;
    learn(lane.provider, attempt.ticket, result, now);
    if (result.kind === "abandoned") return SETTLED;
    if (result.kind === "answered" || result.kind === "subject") {
      lane.failingSince = undefined;
      return SETTLED;
    }
    lane.failingSince ??= now;
    lane.stopped ??= this.#reasonToStop(result, now - lane.failingSince);
    return lane.stopped === undefined ? this.#retry(attempt, result, now) : { kind: "stopped", reason: lane.stopped };
  }

  limitOf({ provider }: Lane<Job>, now: number): ProviderLimit {
    return limitOf(provider, now);
  }

  limits(now: number): ProviderLimit[] {
    return [...this.#providers.values()].map((provider) => limitOf(provider, now));
  }

  #reasonToStop({ kind, message, retryAfterMs = 0 }: CallFailure, failingForMs: number): string | undefined {
    const { giveUpAfterMs } = this.#settings;
    if (kind === "fatal") return message;
    if (retryAfterMs > giveUpAfterMs) return `Told to wait ${formatDuration(retryAfterMs)}: ${message}`;
    return failingForMs < giveUpAfterMs ? undefined : `No answer in ${formatDuration(failingForMs)}: ${message}`;
  }

  #retry({ lane, entry, ticket }: Attempt<Job>, failure: CallFailure, now: number): Verdict {
    const { maxRetries, adaptive, baseBackoffMs } = this.#settings;
    const refusal = failure.kind === "rate-limited";
    const othersGetThrough = refusal && lane.provider.throttle.answered > entry.answeredBefore;
    if (!othersGetThrough && ++entry.retries > maxRetries) return SETTLED;
    entry.answeredBefore = ticket.answered;
    // A refusal slows the whole provider. Any other failure slows only its own job.
    const waitMs = failure.retryAfterMs ?? (adaptive && !refusal ? backoffMs(baseBackoffMs, entry.retries) : 0);
    if (waitMs > 0) lane.queue.hold(entry, now + waitMs);
    else lane.queue.push(entry);
    return { kind: "requeued" };
  }
}

const opensAt = <Job>(lane: Lane<Job>): number =>
  lane.stopped === undefined ? Math.max(lane.queue.readyAt, throttles.opensAt(lane.provider.throttle)) : Infinity;

const goesBefore = <Job>(a: Lane<Job>, b: Lane<Job>): boolean =>
  (a.provider.throttle.inFlight - b.provider.throttle.inFlight || a.lastTurn - b.lastTurn) < 0;

function learn(provider: Provider, ticket: throttles.Ticket, result: CallResult, now: number): void {
  if (result.kind === "rate-limited") {
    provider.throttle = throttles.refused(provider.throttle, ticket, result.retryAfterMs, now);
  } else if (result.kind === "answered" || result.kind === "subject") {
    provider.throttle = throttles.answered(provider.throttle, ticket, now);
  } else {
    provider.throttle = throttles.failed(provider.throttle);
  }
  if (result.kind !== "answered") return;
  const { tokens = provider.tokensPerCall, allowances = [] } = result;
  provider.tokensPerCall += (tokens - provider.tokensPerCall) / Math.min(provider.throttle.answered, 32);
  for (const allowance of allowances) {
    const cost = allowance.of === "requests" ? 1 : provider.tokensPerCall;
    provider.throttle = throttles.heed(provider.throttle, allowance, cost, now);
  }
}

function limitOf({ name, throttle }: Provider, now: number): ProviderLimit {
  const { limit, inFlight, pace, pausedUntil } = throttle;
  const perSecond = pace && rateOf(pace) * 1000;
  return { provider: name, limit, inFlight, perSecond, pausedForMs: Math.max(0, pausedUntil - now) };
}
