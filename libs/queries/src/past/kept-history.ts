import { KeyedMutex, type LogReader, type View } from "@tenure/log";
import type { FleetHistory } from "@tenure/projections";
import { type FleetQuery, fleetHistoryFrom } from "./fleet-query.ts";

// A console asks again and again about a period that ends at the present. Its history is kept, so that only the news
// is folded each time.

interface Reading {
  readonly start: number;
  readonly view: View;
  readonly history: FleetHistory;
}

interface Kept {
  readonly readings: Map<string, Reading>;
  readonly mutex: KeyedMutex;
}

export interface HistoryQuery {
  /** Each slot keeps one history, that of its latest question about the present. */
  readonly slot: string;
  readonly start: number;
  readonly withEarmarks: boolean;
}

const keptByLog = new WeakMap<LogReader, Kept>();

function keptFor(log: LogReader): Kept {
  const kept = keptByLog.get(log) ?? { readings: new Map(), mutex: new KeyedMutex() };
  keptByLog.set(log, kept);
  return kept;
}

/** Moves a reading on to the question, and gives it back if it is then just what a new one would be. */
async function broughtUpTo(
  { logged, mark }: FleetQuery,
  { withEarmarks }: HistoryQuery,
  reading: Reading,
): Promise<Reading | undefined> {
  const { view, history } = reading;
  await view.catchUp({ position: logged.position });
  return view.mark.digest === mark.digest && (!withEarmarks || history.servesUntil(logged.now)) ? reading : undefined;
}

function readAnew(fleetQuery: FleetQuery, { start, withEarmarks }: HistoryQuery): Promise<Reading> {
  const { position, now } = fleetQuery.logged;
  const { trust } = fleetQuery.fleetState.rules;
  return fleetQuery.revisit({ time: start }, position, async (view) => {
    return { start, view, history: await fleetHistoryFrom(view, trust, withEarmarks ? now : undefined) };
  });
}

/** Lends `use` the history from `start` to the question's moment, which must be later. */
export function withKeptHistory<A>(
  log: LogReader,
  fleetQuery: FleetQuery,
  query: HistoryQuery,
  use: (history: FleetHistory) => A,
): Promise<A> {
  const { readings, mutex } = keptFor(log);
  return mutex.take(query.slot, async () => {
    const kept = readings.get(query.slot);
    const canGoOn = kept?.start === query.start && kept.view.mark.position <= fleetQuery.logged.position;
    const reading = (canGoOn && (await broughtUpTo(fleetQuery, query, kept))) || (await readAnew(fleetQuery, query));
    if (fleetQuery.live) readings.set(query.slot, reading);
    return use(reading.history);
  });
}
