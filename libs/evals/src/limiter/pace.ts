/**
 * Evenly spaced calls, for a provider that limits rate. The pace starts just under the rate that was
 * measured, crosses it after `horizon` calls, and then climbs ever faster to find a limit that has risen.
 */
export interface Pace {
  /** Calls per millisecond. */
  readonly measured: number;
  readonly horizon: number;
  /** Calls that have waited for this pace. */
  readonly paced: number;
  readonly nextAt: number;
  /** Above 0 if `measured` is a window's exact count, which stands until this many measures in a row disagree. */
  readonly credit: number;
}

const SHORTEST_HORIZON = 16;
const LONGEST_HORIZON = 48;

/** How many calls' worth of allowance the slow start of a cycle leaves unused, roughly. */
const SPARED_CALLS = 0.8;

/** One refusal may be noise, so it never takes the pace below this share of what it was. */
const DEEPEST_CUT = 0.75;

/** A provider that allows no burst wastes what a slow pace spares, so a measure leans this far towards the last pace. */
const LEAN = 0.25;

/** A measurement this close to the last one confirms it. */
const AGREEMENT = 0.12;

/** Timers fire late. This much lateness is made up for, and no more, lest it become a burst. */
const CATCH_UP_MS = 10;

/** Past the horizon the climb bends upwards over about this many calls, until each call adds the given share. */
const BEND_CALLS = 10;
const STEEPEST_CLIMB = 0.025;
const HIGHEST_CLIMB = 64;

export const WINDOW_MS = 1000;
const WINDOWS_PER_PROBE = 5;
const FULL_CREDIT = 2;

/** Calls per millisecond. */
export function rateOf({ measured, horizon, paced }: Pace): number {
  const softness = STEEPEST_CLIMB * BEND_CALLS;
  const dip = SPARED_CALLS / horizon / softness;
  const climb = (1 + dip * Math.expm1((paced - horizon) / BEND_CALLS)) ** softness;
  return measured * Math.min(climb, HIGHEST_CLIMB);
}

export function paceAt(measured: number, now: number, horizon = SHORTEST_HORIZON): Pace {
  return { measured, horizon, paced: 0, nextAt: now + 1 / measured, credit: 0 };
}

/** A window wastes whatever a pace spares, and punishes any excess, so its count is kept to and seldom probed. */
export const windowPace = (calls: number, now: number): Pace => ({
  ...paceAt(calls / WINDOW_MS, now, WINDOWS_PER_PROBE * calls),
  credit: FULL_CREDIT,
});

/** An idle pace proves nothing about the provider, so it climbs only while calls wait for it. */
export function afterStart(pace: Pace, now: number, mayClimb: boolean): Pace {
  const gap = 1 / rateOf(pace);
  const waited = now < pace.nextAt + gap + CATCH_UP_MS;
  return {
    ...pace,
    paced: pace.paced + (waited && mayClimb ? 1 : 0),
    nextAt: Math.max(pace.nextAt, now - CATCH_UP_MS) + gap,
  };
}

/**
 * An allowance is empty at each refusal, so the calls accepted between two refusals measure how fast it refills.
 * The measure is too low if the allowance was full for part of that time, unless the provider also shut every call out, as
 * one does that counts calls in fixed windows.
 */
export function afterRefusal(pace: Pace | undefined, observed: number, wasShutOut: boolean, now: number): Pace {
  if (pace === undefined) return paceAt(observed, now);
  const credit = Math.abs(observed / pace.measured - 1) < AGREEMENT ? FULL_CREDIT : pace.credit - 1;
  if (pace.credit > 0 && credit > 0) return { ...paceAt(pace.measured, now, pace.horizon), credit };
  const refusedAt = rateOf(pace);
  const leaning = Math.max(observed + (refusedAt - observed) * LEAN, refusedAt * DEEPEST_CUT);
  const measured = Math.min(wasShutOut ? Math.sqrt(observed * refusedAt) : leaning, refusedAt);
  const confirmed = Math.abs(measured / pace.measured - 1) < AGREEMENT;
  return paceAt(measured, now, confirmed ? Math.min(2 * pace.horizon, LONGEST_HORIZON) : SHORTEST_HORIZON);
}
