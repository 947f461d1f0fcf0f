import { formatUnits } from "@tenure/claims";
import type { Moment } from "@tenure/contracts";
import { TenureError } from "@tenure/contracts";
import {
  type Account,
  type AsOf,
  accountOf,
  DEFAULT_IDLE_MS,
  type FleetHistory,
  islandHistoriesAt,
  type Period,
  resolveId,
  type Stranded,
  strandedIn,
  type UnitChoice,
} from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { FleetQuery, fleetHistoryFrom } from "./fleet-query.ts";

export const DAY_MS = 86_400_000;

export interface PeriodQuery {
  /** By default a day before the latest event, or 30 days for `usage`; but never before the first island. */
  readonly since?: Moment | undefined;
  readonly at?: Moment | undefined;
}

export interface Replay {
  readonly history: FleetHistory;
  periodTo(asOf: AsOf): Period;
}

/** A period that was not given a time starts no earlier than the first island. */
export function replayFrom(history: FleetHistory, start: number, since: Moment | undefined): Replay {
  const from = since && "time" in since ? start : Math.max(start, history.firstIslandAt ?? Infinity);
  // A period keeps its last millisecond if that holds what the query saw of the GPUs.
  return { history, periodTo: ({ now, fleet }) => ({ from: Math.min(from, fleet ? now - 1 : now), to: now }) };
}

/** Folds the period and nothing before it, from the nearest snapshot. */
export async function replayPeriod(
  fleetQuery: FleetQuery,
  since: Moment | undefined,
  { defaultMs = DAY_MS, withEarmarks = true } = {},
): Promise<Replay> {
  const { position, now } = fleetQuery.logged;
  const asked = since ?? { time: now - defaultMs };
  const isAfterEnd = "time" in asked ? asked.time >= now : asked.position >= position;
  const { history, start } = await fleetQuery.revisit(isAfterEnd ? { position } : asked, position, async (view) => {
    const start = "time" in asked ? asked.time : view.recordedAt;
    return {
      start,
      history: await fleetHistoryFrom(view, fleetQuery.fleetState.rules.trust, withEarmarks ? now : undefined),
    };
  });
  return replayFrom(history, start, since);
}

/** The claims that hold units for nothing. One that is merely idle counts after `idleMs`. */
export async function stranded(context: ReadContext, at?: Moment, idleMs = DEFAULT_IDLE_MS): Promise<Stranded> {
  const fleetQuery = await FleetQuery.open(context, at);
  return fleetQuery.answer((asOf) => ({ stranded: strandedIn(fleetQuery.fleetState, asOf, idleMs) }));
}

function refuseUnknownUnits(history: FleetHistory, asOf: AsOf, { island, units = [] }: UnitChoice): void {
  const chosen = [...islandHistoriesAt(history, asOf)].filter(([id]) => id === (island ?? id));
  const unknown = units.filter((unit) => !chosen.some(([, islandHistory]) => islandHistory.units.has(unit)));
  if (unknown.length === 0) return;
  const known = chosen
    .slice(0, 5)
    .map(([id, islandHistory]) => `${id}[${formatUnits([...islandHistory.units.keys()])}]`);
  throw new TenureError("input", `There is no unit ${formatUnits(unknown)}. There are: ${known.join(", ") || "none"}.`);
}

/** Where every hour of some units went. `island` may be a prefix of its id. */
export async function whyUnits(context: ReadContext, query: PeriodQuery & UnitChoice): Promise<Account> {
  const fleetQuery = await FleetQuery.open(context, query.at);
  const island =
    query.island &&
    (fleetQuery.live?.fleet?.islands.has(query.island)
      ? query.island
      : resolveId(fleetQuery.view, context.log.key, query.island, ["island"]).id);
  const choice = { island, units: query.units };
  const { history, periodTo } = await replayPeriod(fleetQuery, query.since);
  refuseUnknownUnits(history, fleetQuery.live ?? fleetQuery.logged, choice);
  return fleetQuery.answer((asOf) => accountOf(history, asOf, periodTo(asOf), choice));
}
