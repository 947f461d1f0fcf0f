import type { Allowance } from "../calls/index.ts";
import { afterRefusal, afterStart, type Pace, paceAt, rateOf, WINDOW_MS, windowPace } from "./pace.ts";
import { backoffMs, nextBackoffStep } from "./settings.ts";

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
  readonly patience: number;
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
  readonly firstSentAt: number | undefined;
}

/** Refusals of calls that were in flight together. They are one signal, read anew as each arrives. */
interface Wave {
  readonly at: number;
  /** The number of the last call that can belong to it. */
  readonly lastCall: number;
  /** Calls that were in flight with it and have not been refused. */
  readonly held: number;
  /** Calls accepted so far, from the start. */
  readonly accepted: number;
  /** How many waves just before this one had no call accepted since the one before. */
  readonly barren: number;
  readonly statedWaitMs: number | undefined;
  readonly before: Pick<
    Throttle,
    "limit" | "pace" | "patience" | "confirmations" | "backoffStep" | "peak" | "pausedUntil"
  >;
  /** The last wave that was not barren, with the calls taken and the time spent since the one before it. */
  readonly previous: Pick<Wave, "at" | "held" | "accepted"> & { readonly taken: number; readonly spanMs: number };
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

const SUCCESSES_PER_SLOT = 3;
const LEAST_PATIENCE = 8;
const MOST_PATIENCE = 64;

/** How far into a call's time each probe in turn is sent. */
const PROBE_PHASES = [0.5, 0.8, 0.3];

/** Retry-After counts whole seconds, so a wait of exactly one may stand for any shorter one. */
const ROUNDED_WAIT_MS = 1000;

/** A probe that costs a pause is followed by this many times as long without one. */
const CALM_PER_PAUSE = 20;
const LONGEST_CALM_MS = 120_000;

/** A provider that refills evenly, at a few calls a second or more, is never shut for this long. */
const SHUT_WINDOW_MS = 150;

/** This many barren waves are an outage, not a limit. */
const OUTAGE_WAVES = 3;

export function newThrottle(settings: Pick<Throttle, "ceiling" | "adaptive" | "baseBackoffMs">): Throttle {
  return {
    ...settings,
    limit: settings.ceiling,
    pace: undefined,
    pausedUntil: -Infinity,
    backoffStep: 0,
    streak: 0,
    patience: SUCCESSES_PER_SLOT,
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
    firstSentAt: undefined,
  };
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
      patience: SUCCESSES_PER_SLOT,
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
  if (!next.adaptive || next.wave === undefined) return next;
  if (overlapped && !next.informed) return settle({ ...next, informed: true }, next.wave, now);
  return next.streak < next.patience || now < next.calmUntil ? next : grow(next, ticket, now);
}

function grow(throttle: Throttle, ticket: Ticket, now: number): Throttle {
  const { limit, ceiling, patience, informed } = throttle;
  const backoffStep = Math.max(0, throttle.backoffStep - 1);
  if (limit === ceiling || (informed && throttle.inFlight + 1 < limit))
    return { ...throttle, backoffStep, streak: informed ? throttle.streak : 0 };
  if (patience === SUCCESSES_PER_SLOT) return { ...throttle, backoffStep, streak: 0, limit: limit + 1 };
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

function openWave(throttle: Throttle, ticket: Ticket, statedWaitMs: number | undefined, now: number): Wave {
  const { limit, pace, patience, confirmations, backoffStep, probe, pausedUntil, wave: last } = throttle;
  const peak = Math.max(throttle.peak, probe && probe.call < ticket.call ? probe.level : 0);
  const wasBarren = last !== undefined && last.accepted <= last.previous.accepted;
  const start = { at: throttle.firstSentAt ?? now, held: 0, accepted: 0, taken: 0, spanMs: 0 };
  const previous = last === undefined ? start : wasBarren ? last.previous : stretchUpTo(last);
  return {
    at: now,
    lastCall: throttle.sent,
    held: Math.max(ticket.level - 1, throttle.inFlight),
    accepted: throttle.sent - throttle.refused,
    barren: wasBarren ? last.barren + 1 : 0,
    statedWaitMs,
    before: { limit, pace, patience, confirmations, backoffStep, peak, pausedUntil },
    previous,
  };
}

const stretchUpTo = ({ at, held, accepted, previous }: Wave): Wave["previous"] => ({
  at,
  held,
  accepted,
  taken: accepted - previous.accepted,
  spanMs: at - previous.at,
});

const joinWave = (wave: Wave, statedWaitMs: number | undefined): Wave => ({
  ...wave,
  held: wave.held - 1,
  accepted: wave.accepted - 1,
  statedWaitMs: statedWaitMs === undefined ? wave.statedWaitMs : Math.max(statedWaitMs, wave.statedWaitMs ?? 0),
});

/** Moves to what the wave shows the provider to hold: a number of calls at once, or a rate. */
function settle(current: Throttle, wave: Wave, now: number): Throttle {
  const { before, previous, held, statedWaitMs } = wave;
  const throttle = { ...current, ...before, peak: 0 };
  const accepted = wave.accepted - previous.accepted;
  if (accepted <= 0) return waitLonger(throttle, wave, now);

  const pauseMs = statedWaitMs === ROUNDED_WAIT_MS ? 0 : (statedWaitMs ?? 0);
  const paused: Throttle = {
    ...throttle,
    backoffStep: 0,
    pausedUntil: Math.max(before.pausedUntil, wave.at + pauseMs),
    calmUntil: wave.at + Math.min(pauseMs * CALM_PER_PAUSE, LONGEST_CALM_MS),
  };
  if (!looksCapped(wave)) {
    const pace = afterRefusal(
      before.pace,
      accepted / Math.max(wave.at - previous.at, 1),
      wave.barren > OUTAGE_WAVES,
      now,
    );
    return { ...paused, limit: throttle.ceiling, pace, patience: SUCCESSES_PER_SLOT, confirmations: 0 };
  }
  const confirmations = held === previous.held ? before.confirmations + 1 : 0;
  return {
    ...paused,
    confirmations,
    limit: held,
    patience: Math.min(LEAST_PATIENCE * 2 ** confirmations, MOST_PATIENCE),
    pace: confirmations < 2 ? before.pace : undefined,
  };
}

/** A cap on calls at once refuses at the level where it refused before, and has not lately taken more. */
function looksCapped({ held, previous, before }: Wave): boolean {
  if (held < 1 || held < before.peak || held < previous.held) return false;
  return held === previous.held || (before.pace === undefined && (previous.held === 0 || before.confirmations > 0));
}

/** Nothing got through since the last wave, so there is nothing to measure. */
function waitLonger(throttle: Throttle, { held, barren, statedWaitMs, previous }: Wave, now: number): Throttle {
  const { pace, limit, pausedUntil } = throttle;
  const pause = (ms: number): Throttle => ({ ...throttle, pausedUntil: Math.max(pausedUntil, now + ms) });
  if (statedWaitMs !== undefined && statedWaitMs !== ROUNDED_WAIT_MS) return pause(statedWaitMs);
  if (pace === undefined && held > 0) return { ...throttle, limit: Math.min(limit, held), patience: LEAST_PATIENCE };
  const shutMs = now - previous.at;
  if (pace !== undefined && previous.spanMs + shutMs < WINDOW_MS) {
    if (shutMs < SHUT_WINDOW_MS) return pause(Math.max(2 ** (barren + 1) / rateOf(pace), shutMs));
    // It took a burst and has stayed shut since, so it counts calls by the second, and that burst is its count.
    return { ...pause(WINDOW_MS - previous.spanMs - shutMs), pace: windowPace(previous.taken, now) };
  }
  if (pace !== undefined && barren < OUTAGE_WAVES) return pause(2 ** (barren + 1) / rateOf(pace));
  const backoffStep = nextBackoffStep(throttle.backoffStep);
  return { ...pause(statedWaitMs ?? backoffMs(throttle.baseBackoffMs, backoffStep)), backoffStep };
}

/** Slows to the rate at which an allowance refills, once the provider's headers say that it is nearly spent. */
export function heed(throttle: Throttle, allowance: Allowance, costPerCall: number, now: number): Throttle {
  const { limit, remaining, fullInMs } = allowance;
  const nearlySpent = remaining < (throttle.inFlight + 1) * costPerCall;
  if (!throttle.adaptive || !nearlySpent || !limit || !fullInMs || remaining > limit / 2) return throttle;
  const refill = (limit - remaining) / fullInMs / costPerCall;
  const { pace } = throttle;
  if (pace && rateOf(pace) <= refill) return throttle;
  return { ...throttle, pace: { ...paceAt(refill, now), ...(pace && { nextAt: pace.nextAt }) } };
}
