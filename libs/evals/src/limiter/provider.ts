import type { Allowance, CallFailure } from "../calls/index.ts";
import { OverloadEvidence, overloaded, pause } from "./overload.ts";
import { rateOf } from "./pace.ts";
import { Saturation } from "./saturation.ts";
import type { Ceiling, LimiterSettings, TargetTraits } from "./settings.ts";
import * as throttles from "./throttle.ts";

export type CallResult =
  | {
      readonly kind: "answered";
      /** What it counts against an allowance. */
      readonly tokens?: number | undefined;
      /** How long it should take beside other calls, in tokens of output. */
      readonly work?: number | undefined;
      readonly firstTokenMs?: number | undefined;
      readonly allowances?: readonly Allowance[] | undefined;
    }
  /** The caller gave the call up, so it says nothing about the provider. */
  | { readonly kind: "abandoned" }
  | CallFailure;

/** What a provider is allowed now. */
export interface ProviderLimit {
  readonly provider: string;
  readonly limit: number;
  /** Whether the limit follows the provider's throughput. */
  readonly isAutomatic: boolean;
  /** Of a served target, the replicas that are ready. It is 0 once the provider's targets have all closed. */
  readonly servers: number;
  readonly inFlight: number;
  /** Under an automatic limit, roughly how many calls the servers work on at once. */
  readonly busy: number | undefined;
  /** Present once calls are paced. */
  readonly perSecond: number | undefined;
  readonly pausedForMs: number;
}

/** A pace drifts with every call, and an automatic limit drifts more. Only a change of this share is worth an event. */
const [MATERIAL_CHANGE, MATERIAL_AUTOMATIC_CHANGE] = [0.1, 0.25];
/** An automatic limit is recorded at once if it has doubled or halved, and otherwise only this often. */
const RECORDED_EVERY_MS = 5000;

export function isWorthRecording(now: ProviderLimit, last: ProviderLimit, sinceMs: number): boolean {
  const ratio = Math.max(now.limit, last.limit) / Math.min(now.limit, last.limit);
  const [pace = 0, lastPace = 0] = [now.perSecond, last.perSecond];
  const paceMoved = Math.abs(pace - lastPace) > MATERIAL_CHANGE * lastPace;
  if (now.servers > 0 && now.servers !== last.servers) return true;
  if (!now.isAutomatic) return ratio > 1 || paceMoved;
  return ratio >= 2 || (sinceMs >= RECORDED_EVERY_MS && (paceMoved || ratio > 1 + MATERIAL_AUTOMATIC_CHANGE));
}

/** How often a server that is loading its model is asked again. */
const LOADING_PAUSE_MS = 500;

export const isRejection = ({ sign }: CallFailure): boolean => sign === "rejected" || sign === "denied";

/** What is known of one bucket of targets. Its refusals set its limit, under a ceiling that is given or found. */
export class Provider {
  throttle: throttles.Throttle;
  readonly evidence = new OverloadEvidence();
  readonly isCapped: boolean;
  readonly #saturation: Saturation | undefined;
  #servers = 1;
  /** A moving mean, to weigh a call against an allowance of tokens. */
  #tokensPerCall = 0;

  constructor(
    readonly name: string,
    settings: LimiterSettings,
    traits: TargetTraits,
    { ceiling, isCapped }: Ceiling,
  ) {
    const { adaptive, baseBackoffMs } = settings;
    this.isCapped = isCapped;
    this.#saturation = ceiling === undefined ? new Saturation(traits) : undefined;
    this.throttle = throttles.newThrottle({ ceiling: ceiling ?? 1, adaptive, baseBackoffMs });
    this.#followSaturation();
  }

  get servers(): number {
    return this.#servers;
  }

  get opensAt(): number {
    return this.#servers === 0 ? Infinity : throttles.opensAt(this.throttle);
  }

  setServers(servers: number): void {
    if (servers === this.#servers) return;
    this.#servers = servers;
    if (servers === 0 || this.#saturation === undefined) return;
    const { limit, ceiling } = this.throttle;
    this.#saturation.setServers(servers);
    // What refusals have shown holds for each server too.
    const scaled = Math.max(1, Math.floor((limit * this.#saturation.limit) / ceiling));
    this.throttle = { ...this.throttle, ceiling: this.#saturation.limit, limit: scaled };
  }

  start(now: number): throttles.Ticket {
    const [throttle, ticket] = throttles.started(this.throttle, now);
    this.throttle = throttle;
    this.evidence.started(ticket);
    this.#saturation?.started(ticket);
    return ticket;
  }

  learn(ticket: throttles.Ticket, result: CallResult, isRetry: boolean, now: number): void {
    const { inFlight } = this.throttle;
    this.throttle = throttleAfter(this.throttle, ticket, result, now);
    const answer = result.kind === "answered" ? result : undefined;
    this.#saturation?.ended(
      ticket,
      { tokens: answer && (answer.work ?? 1), firstTokenMs: answer?.firstTokenMs, isRetry, inFlight },
      now,
    );
    this.#followSaturation();
    if (result.kind !== "answered") return;
    const { tokens = this.#tokensPerCall, allowances = [] } = result;
    this.#tokensPerCall += (tokens - this.#tokensPerCall) / Math.min(this.throttle.answered, 32);
    for (const allowance of allowances) {
      const cost = allowance.of === "requests" ? 1 : this.#tokensPerCall;
      this.throttle = throttles.heed(this.throttle, allowance, cost, now);
    }
  }

  limitAt(now: number): ProviderLimit {
    const { limit, inFlight, pace, pausedUntil } = this.throttle;
    return {
      provider: this.name,
      limit,
      isAutomatic: this.#saturation !== undefined,
      servers: this.#servers,
      inFlight,
      busy: this.#saturation?.busy,
      perSecond: pace && rateOf(pace) * 1000,
      pausedForMs: Math.max(0, pausedUntil - now),
    };
  }

  #followSaturation(): void {
    if (this.#saturation) this.throttle = throttles.withCeiling(this.throttle, this.#saturation.limit);
  }
}

function throttleAfter(
  throttle: throttles.Throttle,
  ticket: throttles.Ticket,
  result: CallResult,
  now: number,
): throttles.Throttle {
  if (result.kind === "rate-limited") return throttles.refused(throttle, ticket, result.retryAfterMs, now);
  if (result.kind === "abandoned") return throttles.failed(throttle);
  if (result.kind === "answered" || result.kind === "subject" || isRejection(result))
    return throttles.answered(throttle, ticket, now);
  if (result.sign === "overloaded") return overloaded(throttle, ticket, result.retryAfterMs, now);
  if (result.sign !== "loading") return throttles.failed(throttle);
  return pause(throttles.failed(throttle), result.retryAfterMs ?? LOADING_PAUSE_MS, now);
}
