import type { Moment } from "@tenure/contracts";
import { categoryOf, idOf, type Position, type Projection, streamProjection } from "@tenure/contracts";
import { runAggregate } from "@tenure/evals/runs";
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
  previewOf,
} from "@tenure/projections";
import { taskAggregate } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt, wholly } from "../fleet/at.ts";
import { RunReader } from "../runs/stream.ts";
import type { Tail } from "./journal-tail.ts";

/** A search that has read this much reports how far it came, and can be asked to go on. */
const MOST_RECORDS_SEARCHED = 10_000;
const MOST_PAGE_CHARACTERS = 4_000_000;

/** Questions about the fleet need not wade through case outcomes. */
export function projectionFor(stream = ""): Projection {
  const isFleet = fleetProjection.aggregates.some(({ category }) => category === categoryOf(stream));
  return isFleet ? fleetProjection : journalProjection;
}

/** The first entries, as many as fit a page. */
function fitting(entries: readonly JournalEntry[]): JournalEntry[] {
  let characters = 0;
  return entries.filter(({ data }) => {
    const hasRoom = characters < MOST_PAGE_CHARACTERS;
    if (hasRoom) characters += JSON.stringify(data ?? null).length;
    return hasRoom;
  });
}

const isWholeId = (stream: string, { category }: { readonly category: string }): boolean =>
  categoryOf(stream) === category && /^[\da-f-]{36}$/.test(idOf(stream));

/** Where a page's records are read, and the position at which the search for them starts. */
async function sourceOf(context: ReadContext, stream: string, at: Moment | undefined): Promise<[Projection, Position]> {
  if (isWholeId(stream, runAggregate))
    return [journalProjection, (await RunReader.read(context, idOf(stream), at)).view.position];
  const projection = isWholeId(stream, taskAggregate)
    ? streamProjection(taskAggregate, idOf(stream))
    : projectionFor(stream);
  const latest = await context.log.view(projection, at);
  latest.save();
  return [projection, latest.position];
}

/**
 * One page of the log, latest first. Checks come only from folding forwards, so it goes back a snapshot at a time.
 * With `tail`, which is of the present, it starts there.
 */
export async function journal(
  context: ReadContext,
  query: JournalQuery,
  at?: Moment,
  tail?: Tail,
): Promise<JournalPage> {
  const { position } = await fleetAt(context, at);
  const { stream = "", limit } = query;
  const [projection, end] =
    tail && stream === "" ? [journalProjection, tail.through] : await sourceOf(context, stream, at);
  const found: JournalEntry[] = [];
  let [through, searched] = [Math.min((query.before ?? Number.POSITIVE_INFINITY) - 1, end), 0];
  while (through > 0 && found.length <= limit && searched < MOST_RECORDS_SEARCHED) {
    const isInTail = tail && tail.from < through && through <= tail.through;
    const view = isInTail ? undefined : await context.log.snapshot(projection, { position: through - 1 });
    const from = view?.position ?? tail?.from ?? 0;
    const stretch: JournalEntry[] = [];
    // It reads on past `through`, because a page may end inside an append, whose check comes with its last record.
    for await (const check of view?.advance({ position: end }) ?? tail?.checks ?? []) {
      if ((check.records[0]?.position ?? 0) > through) break;
      searched += check.records.length;
      stretch.push(...matching(check, query).filter(({ position }) => +position > from && +position <= through));
      if (stretch.length > 2 * limit + 2) stretch.splice(0, stretch.length - limit - 1);
    }
    found.push(...stretch.reverse());
    const isAtStart = isWholeId(stream, runAggregate) && found.at(-1)?.revision === 0;
    through = isAtStart ? 0 : from;
  }
  const entries = fitting(found.slice(0, limit).map((entry) => previewOf(entry, query)));
  const next = entries.length < found.length ? entries.at(-1)?.position : through > 0 && String(through + 1);
  return { position: String(Math.max(position, end)), entries, next: next || null };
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
