import { type AppendCheck, type Position, type Projection, struct } from "@tenure/contracts";
import * as t from "io-ts";

import type { Verdict } from "./alterations.ts";
import { HistoryEntry, historyEntryOf, wholeLog } from "./history.ts";

/** The whole log, with snapshots, so that a reader can join it anywhere and still verify what follows. */
export const journalProjection: Projection = { ...wholeLog, snapshotEvery: 1024 };

/** An event, or with `problem` a record that every reader skips. Its `data` is then the stored text. */
export const JournalEntry = struct(HistoryEntry.props, {
  /** `cause` is the position of the altered record that it fails by, which may be its own. */
  problem: struct({ code: t.string, message: t.string }, { cause: t.string }),
  /** Some of its data has been erased. */
  erased: t.literal(true),
});
export type JournalEntry = t.TypeOf<typeof JournalEntry>;

export const JournalPage = t.type({
  position: t.string,
  /** Latest first. */
  entries: t.readonlyArray(JournalEntry),
  /** The `before` of the next page, or null at the start of the log. */
  next: t.union([t.string, t.null]),
});
export type JournalPage = t.TypeOf<typeof JournalPage>;

export interface JournalQuery {
  readonly before?: Position | undefined;
  readonly limit: number;
  /** The start of the stream's name. */
  readonly stream?: string | undefined;
  /** Part of the type, the user or the data, in any letter case. */
  readonly search?: string | undefined;
  readonly verdict?: AppendCheck["kind"] | undefined;
  /** Gives each entry's data as text, cut to this length. */
  readonly preview?: number | undefined;
  /** An audit's verdicts. They outrank a fold's, which differ by the snapshot that it started from. */
  readonly audited?: ((stream: string, position: Position) => Verdict | undefined) | undefined;
}

function entriesOf(check: AppendCheck, { audited }: JournalQuery): JournalEntry[] {
  return check.records.map(({ position, stream, revision, type, recordedAt, text }, index) => {
    const problem = audited?.(stream, position) ?? (check.kind === "skipped" ? check.problem : undefined);
    const event = check.kind === "accepted" && check.events[index];
    if (event && !problem) return { ...historyEntryOf(event), ...(event.content === "erased" && { erased: true }) };
    const time = new Date(recordedAt).toISOString();
    return { position: String(position), stream, revision, type, time, author: "", user: "", data: text, problem };
  });
}

export function previewOf(entry: JournalEntry, { preview }: JournalQuery): JournalEntry {
  if (preview === undefined) return entry;
  return { ...entry, data: (entry.problem ? String(entry.data) : JSON.stringify(entry.data)).slice(0, preview) };
}

export function matching(check: AppendCheck, query: JournalQuery): JournalEntry[] {
  const { stream = "", search = "", verdict } = query;
  if (!check.stream.startsWith(stream)) return [];
  const wanted = search.trim().toLowerCase();
  const shows = ({ type, user, data, problem }: JournalEntry): boolean =>
    (verdict === undefined || verdict === (problem ? "skipped" : "accepted")) &&
    (wanted === "" || `${check.stream} ${type} ${user} ${JSON.stringify(data)}`.toLowerCase().includes(wanted));
  return entriesOf(check, query).filter(shows);
}
