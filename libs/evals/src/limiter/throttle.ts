import type { Allowance } from "../calls/index.ts";
import type { Overload } from "./overload.ts";
import { afterStart, type Pace, paceAt, rateOf } from "./pace.ts";
import { backoffMs, nextBackoffStep } from "./settings.ts";
import { joinWave, openWave, SUCCESSES_PER_SLOT, settle, type Wave } from "./wave.ts";

/** What one provider has shown that it will take. Times are milliseconds on a clock that never jumps. */
export interface Throttle {
  readonly ceiling: number;
  readonly adaptive: boolean;
  readonly baseBackoffMs: number;
  readonly limit: number;
  readonly pace: Pace | undefined;
  readonly pausedUntil: number;
  /** The n of the computed pause. */
  readonly backoffStep: number;
  /** Successes in a row since the limit last moved, and how many of them earn another slot. */
  readonly streak: number;
  readonly streakNeeded: number;
  /** How many waves in a row have found the same cap. */
  readonly confirmations: number;
  readonly probes: number;
  /** The call that tried a new slot since the last wave. */
  readonly probe: Ticket | undefined;
  /** When an earned slot may be tried. */
  readonly probeAt: number | undefined;
  /** Until then, neither the limit nor the pace rises. */
  readonly calmUntil: number;
  /** True once a success has overlapped a refusal. Until then there is nothing to do but halve and pause. */
  readonly informed: boolean;
  readonly inFlight: number;
  readonly sent: number;
  readonly answered: number;
  readonly refused: number;
  /** The most calls that were in flight, with none refused, since the last wave. */
  readonly peak: number;
  readonly wave: Wave | undefined;
  readonly overload: Overload | undefined;
  readonly firstSentAt: number | undefined;
}

/** The throttle's counts when one call started. */
export interface Ticket {
  readonly call: number;
  readonly at: number;
  /** Calls in flight, this one included. */
  readonly level: number;
  readonly answered: number;
  readonly refused: number;
}

/** How far into a call's time each probe in turn is sent. */
const PROBE_PHASES = [0.5, 0.8, 0.3];

export function newThrottle(settings: Pick<Throttle, "ceiling" | "adaptive" | "baseBackoffMs">): Throttle {
  return {
    ...settings,
    limit: settings.ceiling,
    pace: undefined,
    pausedUntil: -Infinity,
    backoffStep: 0,
    streak: 0,
    streakNeeded: SUCCESSES_PER_SLOT,
    confirmations: 0,
    probes: 0,
    probe: undefined,
    probeAt: undefined,
    calmUntil: -Infinity,
    informed: false,
    inFlight: 0,
    sent: 0,
    answered: 0,
    refused: 0,
    peak: 0,
    wave: undefined,
    overload: undefined,
    firstSentAt: undefined,
  };
}

/** A limit that refusals have lowered stays where it is. */
export function withCeiling(throttle: Throttle, ceiling: number): Throttle {
  if (ceiling === throttle.ceiling) return throttle;
  const limit = throttle.limit >= throttle.ceiling ? ceiling : Math.min(throttle.limit, ceiling);
  return { ...throttle, ceiling, limit, probeAt: limit === ceiling ? undefined : throttle.probeAt };
}

/** The earliest time at which a call may start: Infinity until one finishes. */
export function opensAt({ inFlight, limit, probeAt, pausedUntil, pace }: Throttle): number {
  const slotAt = inFlight < limit ? -Infinity : inFlight === limit ? (probeAt ?? Infinity) : Infinity;
  return Math.max(slotAt, pausedUntil, pace?.nextAt ?? -Infinity);
}

export function started(throttle: Throttle, now: number): readonly [Throttle, Ticket] {
  const { sent, inFlight, answered, refused, pace, limit } = throttle;
  const next: Throttle = {
    ...throttle,
    sent: sent + 1,
    inFlight: inFlight + 1,
    firstSentAt: throttle.firstSentAt ?? now,
    pace: pace && afterStart(pace, now, now >= throttle.calmUntil),
  };
  const ticket = { call: sent + 1, at: now, level: inFlight + 1, answered, refused };
  if (inFlight < limit) return [next, ticket];
  return [
    {
      ...next,
      limit: limit + 1,
      probes: next.probes + 1,
      probe: ticket,
      probeAt: undefined,
      streak: 0,
      streakNeeded: SUCCESSES_PER_SLOT,
    },
    ticket,
  ];
}

/** The call ended with neither an answer nor a refusal. */
export const failed = (throttle: Throttle): Throttle => ({ ...throttle, inFlight: throttle.inFlight - 1, streak: 0 });

export function answered(throttle: Throttle, ticket: Ticket, now: number): Throttle {
  const overlapped = throttle.refused > ticket.refused;
  const next: Throttle = {
    ...throttle,
    inFlight: throttle.inFlight - 1,
    answered: throttle.answered + 1,
    streak: throttle.streak + 1,
    peak: overlapped ? throttle.peak : Math.max(throttle.peak, ticket.level),
  };
  if (!next.adaptive || (next.wave ?? next.overload) === undefined) return next;
  if (next.wave && overlapped && !next.informed) return settle({ ...next, informed: true }, next.wave, now);
  return next.streak < next.streakNeeded || now < next.calmUntil ? next : grow(next, ticket, now);
}

function grow(throttle: Throttle, ticket: Ticket, now: number): Throttle {
  const { limit, ceiling, streakNeeded, informed } = throttle;
  const backoffStep = Math.max(0, throttle.backoffStep - 1);
  if (limit === ceiling || (informed && throttle.inFlight + 1 < limit))
    return { ...throttle, backoffStep, streak: informed ? throttle.streak : 0 };
  if (streakNeeded === SUCCESSES_PER_SLOT) return { ...throttle, backoffStep, streak: 0, limit: limit + 1 };
  // Replies come in bunches, and so do the calls that replace them. Between bunches, only a cap on calls refuses.
  const phase = PROBE_PHASES[throttle.probes % PROBE_PHASES.length] ?? 0;
  return { ...throttle, backoffStep, probeAt: throttle.probeAt ?? now + (now - ticket.at) * phase };
}

export function refused(throttle: Throttle, ticket: Ticket, statedWaitMs: number | undefined, now: number): Throttle {
  const counted: Throttle = {
    ...throttle,
    inFlight: throttle.inFlight - 1,
    refused: throttle.refused + 1,
    streak: 0,
    probeAt: undefined,
    informed: throttle.informed || throttle.answered > ticket.answered,
  };
  const pausedUntil = Math.max(throttle.pausedUntil, now + (statedWaitMs ?? 0));
  if (!throttle.adaptive) return { ...counted, pausedUntil };

  const current = throttle.wave && ticket.call <= throttle.wave.lastCall ? throttle.wave : undefined;
  const wave = current ? joinWave(current, statedWaitMs) : openWave(counted, ticket, statedWaitMs, now);
  const next = { ...counted, wave, peak: 0, probe: undefined };
  if (next.informed) return settle(next, wave, now);
  if (current) return { ...next, pausedUntil };
  const backoffStep = nextBackoffStep(next.backoffStep);
  return {
    ...next,
    backoffStep,
    limit: Math.max(1, Math.floor(next.limit / 2)),
    pausedUntil: now + (statedWaitMs ?? backoffMs(next.baseBackoffMs, backoffStep)),
  };
}

/** An allowance that takes longer to fill counts an hour or a day. It is spent at full speed, until a call is refused. */
const LONGEST_REFILL_MS = 120_000;

/** Slows to the rate at which an allowance refills, once the provider's headers say that it is nearly spent. */
export function heed(throttle: Throttle, allowance: Allowance, costPerCall: number, now: number): Throttle {
  const { limit, remaining, fullInMs } = allowance;
  const nearlySpent = remaining < (throttle.inFlight + 1) * costPerCall;
  if (!throttle.adaptive || !nearlySpent || !limit || !fullInMs || remaining > limit / 2) return throttle;
  if (fullInMs > LONGEST_REFILL_MS) return throttle;
  const refill = (limit - remaining) / fullInMs / costPerCall;
  const { pace } = throttle;
  if (pace && rateOf(pace) <= refill) return throttle;
  return { ...throttle, pace: { ...paceAt(refill, now), ...(pace && { nextAt: pace.nextAt }) } };
}
