import { afterRefusal, rateOf, WINDOW_MS, windowPace } from "./pace.ts";
import { backoffMs, nextBackoffStep } from "./settings.ts";
import type { Throttle, Ticket } from "./throttle.ts";

/** Refusals of calls that were in flight together. They are one signal, read anew as each arrives. */
export interface Wave {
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
    "limit" | "pace" | "streakNeeded" | "confirmations" | "backoffStep" | "peak" | "pausedUntil"
  >;
  /** The last wave that was not barren, with the calls taken and the time spent since the one before it. */
  readonly previous: Pick<Wave, "at" | "held" | "accepted"> & { readonly taken: number; readonly spanMs: number };
}

export const SUCCESSES_PER_SLOT = 3;
export const MIN_STREAK = 8;

/** A cap that is confirmed is still probed every eight rounds of calls, but after 32 to 64 calls whatever its size. */
export const maxStreak = (limit: number): number => Math.min(Math.max(8 * limit, 32), 64);

/** Refused this many times more at the same level, a provider is taken to have a cap and no rate. */
const SURE_CONFIRMATIONS = 2;

/** Retry-After counts whole seconds, so a wait of exactly one may stand for any shorter one. */
export const ROUNDED_WAIT_MS = 1000;

/** A probe that costs a pause is followed by this many times as long without one. */
const CALM_PER_PAUSE = 20;
const LONGEST_CALM_MS = 120_000;

/** A provider that refills evenly, at a few calls a second or more, is never shut for this long. */
const SHUT_WINDOW_MS = 150;

/** Refusals this close together come from one bunch of calls. */
const SAME_BUNCH_MS = 10;

/** This many barren waves are an outage, not a limit. */
const OUTAGE_WAVES = 3;

export function openWave(throttle: Throttle, ticket: Ticket, statedWaitMs: number | undefined, now: number): Wave {
  const { limit, pace, streakNeeded, confirmations, backoffStep, probe, pausedUntil, wave: last } = throttle;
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
    before: { limit, pace, streakNeeded, confirmations, backoffStep, peak, pausedUntil },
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

export const joinWave = (wave: Wave, statedWaitMs: number | undefined): Wave => ({
  ...wave,
  held: wave.held - 1,
  accepted: wave.accepted - 1,
  statedWaitMs: statedWaitMs === undefined ? wave.statedWaitMs : Math.max(statedWaitMs, wave.statedWaitMs ?? 0),
});

/** Moves to what the wave shows the provider to hold: a number of calls at once, or a rate. */
export function settle(current: Throttle, wave: Wave, now: number): Throttle {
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
  if (!looksCapped(wave) && !isTooSoonForRate(wave)) {
    const pace = afterRefusal(before.pace, rateShownBy(wave, throttle), wave.barren > OUTAGE_WAVES, now);
    return { ...paused, limit: throttle.ceiling, pace, streakNeeded: SUCCESSES_PER_SLOT, confirmations: 0 };
  }
  const confirmations = held === previous.held ? before.confirmations + 1 : 0;
  return {
    ...paused,
    confirmations,
    limit: held,
    streakNeeded: Math.min(MIN_STREAK * 2 ** confirmations, maxStreak(held)),
    pace: confirmations < SURE_CONFIRMATIONS ? before.pace : undefined,
  };
}

/** A sliding window reopens only as fast as it was filled, so the first burst after a long wait shows too little of it. */
function rateShownBy({ at, accepted, previous, before }: Wave, { firstSentAt = at }: Throttle): number {
  const latest = (accepted - previous.accepted) / Math.max(at - previous.at, 1);
  const isFirstAfterWait =
    before.pace === undefined && previous.accepted > 0 && before.pausedUntil > previous.at + WINDOW_MS;
  return isFirstAfterWait ? Math.max(latest, previous.accepted / (at - firstSentAt)) : latest;
}

/** A cap on calls at once refuses at the level where it refused before, and has not lately taken more. */
function looksCapped({ held, previous, before }: Wave): boolean {
  if (held < 1 || held < before.peak || held < previous.held) return false;
  return held === previous.held || (before.pace === undefined && (previous.held === 0 || before.confirmations > 0));
}

/** The few calls taken between two waves of one round say nothing of a rate, and a first pace from them could be far off. */
function isTooSoonForRate({ at, held, accepted, previous, before }: Wave): boolean {
  if (before.pace !== undefined || held < 1) return false;
  return at - previous.at < SAME_BUNCH_MS || 2 * (accepted - previous.accepted) < held;
}

/** Nothing got through since the last wave, so there is nothing to measure. */
function waitLonger(throttle: Throttle, { held, barren, statedWaitMs, previous }: Wave, now: number): Throttle {
  const { pace, limit, pausedUntil } = throttle;
  const pause = (ms: number): Throttle => ({ ...throttle, pausedUntil: Math.max(pausedUntil, now + ms) });
  if (statedWaitMs !== undefined && statedWaitMs !== ROUNDED_WAIT_MS) return pause(statedWaitMs);
  if (pace === undefined && held > 0) return { ...throttle, limit: Math.min(limit, held), streakNeeded: MIN_STREAK };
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
