import { roundUpToPowerOfTwo, type Timeline, timelineOf } from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { FleetQuery } from "./fleet-query.ts";
import { withKeptHistory } from "./kept-history.ts";
import { DAY_MS, type PeriodQuery, type Replay, replayFrom, replayPeriod } from "./periods.ts";

// A window slides with the present. So that its history can be kept, that starts at a round time before the window.

const STEPS_PER_WINDOW = 8;
const LONGEST_KEPT_MS = 8 * DAY_MS;

/** What each unit did during a period, with the claims and the queue. */
export async function timeline(context: ReadContext, { since, at }: PeriodQuery = {}): Promise<Timeline> {
  const fleetQuery = await FleetQuery.open(context, at);
  const answer = ({ history, periodTo }: Replay): Timeline =>
    fleetQuery.answer((asOf) => timelineOf(history, asOf, periodTo(asOf)));
  const { now } = fleetQuery.logged;
  const asked = since ?? { time: now - DAY_MS };
  const isWindow = "time" in asked && asked.time < now && now - asked.time <= LONGEST_KEPT_MS;
  if (!isWindow) return answer(await replayPeriod(fleetQuery, since));

  const stepMs = roundUpToPowerOfTwo((now - asked.time) / STEPS_PER_WINDOW);
  const start = Math.floor(asked.time / stepMs) * stepMs;
  const query = { slot: `timeline ${stepMs}`, start, withEarmarks: true };
  return withKeptHistory(context.log, fleetQuery, query, (history) => answer(replayFrom(history, asked.time, since)));
}
