import { roundUpToPowerOfTwo, type Timeline, timelineOf } from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { FleetQuery } from "./fleet-query.ts";
import { type HistoryQuery, withKeptHistory } from "./kept-history.ts";
import { DAY_MS, type PeriodQuery, type Replay, replayFrom, replayPeriod } from "./periods.ts";

// A window slides with the present. So that its history can be kept, that starts at a round time before the window.

const STEPS_PER_WINDOW = 8;
const LONGEST_KEPT_MS = 8 * DAY_MS;

/** The history to keep for a window, if that is not empty or too long. */
export function historyOfWindow(from: number, to: number): HistoryQuery | undefined {
  if (from >= to || to - from > LONGEST_KEPT_MS) return undefined;
  const stepMs = roundUpToPowerOfTwo((to - from) / STEPS_PER_WINDOW);
  return { slot: `timeline ${stepMs}`, start: Math.floor(from / stepMs) * stepMs, withEarmarks: true };
}

/** What each unit did during a period, with the claims and the queue. */
export async function timeline(context: ReadContext, { since, at }: PeriodQuery = {}): Promise<Timeline> {
  const fleetQuery = await FleetQuery.open(context, at);
  const answer = ({ history, periodTo }: Replay): Timeline =>
    fleetQuery.answer((asOf) => timelineOf(history, asOf, periodTo(asOf)));
  const { now } = fleetQuery.logged;
  const asked = since ?? { time: now - DAY_MS };
  const query = "time" in asked && historyOfWindow(asked.time, now);
  if (!query) return answer(await replayPeriod(fleetQuery, since));
  return withKeptHistory(context.log, fleetQuery, query, (history) => answer(replayFrom(history, asked.time, since)));
}
