import type { Moment } from "@tenure/contracts";
import { categoryOf, type Position, type Projection } from "@tenure/contracts";
import { OUTAGE_PAUSE_MS, StoreError } from "@tenure/log";
import type { JournalQuery } from "@tenure/projections";
import {
  fleetProjection,
  type HistoryEntry,
  historyEntryOf,
  type JournalEntry,
  type JournalPage,
  journalProjection,
  matching,
} from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { fleetAt, wholly } from "../fleet/at.ts";

/** A search that has read this much reports how far it came, and can be asked to go on. */
const MOST_RECORDS_SEARCHED = 10_000;
const MOST_PAGE_CHARACTERS = 4_000_000;

/** Questions about the fleet need not wade through case outcomes. */
export function projectionFor(stream = ""): Projection {
  const isFleet = fleetProjection.aggregates.some(({ category }) => category === categoryOf(stream));
  return isFleet ? fleetProjection : journalProjection;
}

/** The first entries, as many as fit a page. */
function fitting(entries: readonly JournalEntry[], limit: number): JournalEntry[] {
  let characters = 0;
  return entries.slice(0, limit).filter(({ data }) => {
    const hasRoom = characters < MOST_PAGE_CHARACTERS;
    if (hasRoom) characters += JSON.stringify(data ?? null).length;
    return hasRoom;
  });
}

/** One page of the log, latest first. Checks come only from folding forwards, so it goes back a snapshot at a time. */
export async function journal(context: ReadContext, query: JournalQuery, at?: Moment): Promise<JournalPage> {
  const projection = projectionFor(query.stream);
  await fleetAt(context, at);
  const latest = await context.log.view(projection, at);
  latest.save();
  const { before = latest.position + 1, limit } = query;
  const found: JournalEntry[] = [];
  let [through, searched] = [Math.min(before - 1, latest.position), 0];
  while (through > 0 && found.length <= limit && searched < MOST_RECORDS_SEARCHED) {
    const view = await context.log.snapshot(projection, { position: through - 1 });
    const from = view.position;
    const stretch: JournalEntry[] = [];
    // It reads on past `through`, because a page may end inside an append, whose check comes with its last record.
    for await (const check of view.advance({ position: latest.position })) {
      if ((check.records[0]?.position ?? 0) > through) break;
      searched += check.records.length;
      stretch.push(...matching(check, query).filter(({ position }) => +position > from && +position <= through));
      if (stretch.length > 2 * limit + 2) stretch.splice(0, stretch.length - limit - 1);
    }
    found.push(...stretch.reverse());
    through = from;
  }
  const entries = fitting(found, limit);
  const next = entries.length < found.length ? entries.at(-1)?.position : through > 0 && String(through + 1);
  return { position: String(latest.position), entries, next: next || null };
}

interface Stretch {
  readonly after: Position;
  readonly stream?: string | undefined;
  readonly at?: Moment | undefined;
}

/** Gives each accepted event after a position, exactly once, as it comes, or those up to `at`. It outlasts an outage. */
export async function* followHistory(
  context: ReadContext,
  { after, stream = "", at }: Stretch,
  signal: AbortSignal,
): AsyncGenerator<HistoryEntry> {
  const { log, clock } = context;
  let given = after;
  while (!signal.aborted) {
    try {
      if (at) await fleetAt(context, at);
      const view = await log.snapshot(projectionFor(stream), { position: given });
      for await (const check of at ? view.advance(wholly(at)) : view.follow(signal)) {
        if (signal.aborted) return;
        if (check.kind !== "accepted" || !check.stream.startsWith(stream)) continue;
        yield* check.events.filter(({ position }) => position > given).map(historyEntryOf);
        given = Math.max(given, check.events.at(-1)?.position ?? 0);
      }
      return;
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      await clock.sleep(OUTAGE_PAUSE_MS, signal);
    }
  }
}
