import { MAX_RESERVATION_MS, SETTLING_MS } from "@tenure/claims";
import type { PlacedRow, Position } from "@tenure/contracts";
import { type Charge, chargesOf, chargeWithin, liveClaims, type Period, TABLES } from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { FleetQuery } from "./fleet-query.ts";
import { DAY_MS, replayPeriod } from "./periods.ts";
import { observeClaims } from "./present.ts";

// Folding a month of a busy fleet takes long, so the charges of each day are kept with the snapshots. They come from
// the same replay as any other answer about the past.

const LEDGER = "ledger";

/** The ledger grows in such steps, and only what came after its end is folded for each question. */
const STEP_MS = 900_000;

export interface Ledger {
  readonly charges: readonly Charge[];
  /** When there first was an island, if there was one. */
  readonly firstIslandAt?: number | undefined;
}

/** From the start of a day in UTC. */
interface Day extends Ledger {
  readonly to: number;
  /** What the log revealed after this position is not allowed for. */
  readonly known: Position;
}

/** Before this, only an event that reveals a stranding can change what the log says of a claim. */
export async function settledUntil(context: ReadContext, { logged, live }: FleetQuery): Promise<number> {
  const observations = live?.observations ?? (await observeClaims(context));
  const inDoubt = liveClaims(context.state).flatMap(({ claim }) => {
    const seen = observations.get(claim.claim);
    return seen ? Math.max(claim.since, seen.loss?.lastSeen ?? 0) : [];
  });
  return Math.floor(Math.min(logged.now - MAX_RESERVATION_MS - SETTLING_MS, ...inDoubt) / STEP_MS) * STEP_MS;
}

const isOverturned = ({ known, to, charges }: Day, revelations: readonly PlacedRow[]): boolean =>
  revelations.some(
    ({ key, position, value }) =>
      position > known && Number(value) < to && charges.some(({ claim }) => key.startsWith(`${claim}/`)),
  );

async function extended(context: ReadContext, day: Day, to: number): Promise<Day> {
  const known = context.state.position;
  const fleetQuery = await FleetQuery.open(context, { time: to });
  const { history, periodTo } = await replayPeriod(fleetQuery, { time: day.to }, { withEarmarks: false });
  const charges = [...day.charges, ...chargesOf(history, fleetQuery.logged, periodTo(fleetQuery.logged))];
  return { charges, firstIslandAt: day.firstIslandAt ?? history.firstIslandAt, to, known };
}

/** The charges of a period that has settled. A claim has one for each part of the period that was folded apart. */
export async function ledgerOf(context: ReadContext, period: Period): Promise<Ledger> {
  const { state, log } = context;
  const revelations = state.rows({ table: TABLES.revelations });
  const days: Day[] = [];
  const from = Math.max(period.from, log.trust.founding?.at ?? period.to);
  for (let start = Math.floor(from / DAY_MS) * DAY_MS; Math.max(start, from) < period.to; start += DAY_MS) {
    const [key, end] = [new Date(start).toISOString(), Math.min(start + DAY_MS, period.to)];
    const kept = state.rows({ table: LEDGER, keyPrefix: key })[0]?.value as Day | undefined;
    const begun = kept && !isOverturned(kept, revelations) ? kept : { charges: [], to: start, known: 0 };
    const day = begun.to < end ? await extended(context, begun, end) : begun;
    if (day !== kept) state.memoize({ table: LEDGER, key, value: day });
    days.push(day);
  }
  return {
    charges: days.flatMap(({ charges }) => charges.flatMap((charge) => chargeWithin(charge, period))),
    firstIslandAt: days.find(({ firstIslandAt }) => firstIslandAt !== undefined)?.firstIslandAt,
  };
}
