import { deserialize, serialize } from "node:v8";
import type { Moment, PlacedRow, Projection, Row, RowQuery } from "@tenure/contracts";
import { HIGHEST_LEVEL, type Position } from "@tenure/contracts";
import { type Hole, trustAggregate } from "@tenure/trust";
import type { Erasures } from "./erasures.ts";
import type { Fingerprints } from "./fingerprints.ts";
import type { Gap } from "./gaps.ts";
import type { Landmark } from "./store.ts";
import { type StreamFold, tasksIn } from "./stream-fold.ts";

export interface Snapshot {
  readonly position: Position;
  /** The latest store time of any record folded so far. */
  readonly recordedAt: number;
  /** Kept for time travel. Of the others, only the latest is. */
  readonly milestone: boolean;
  readonly bytes: Uint8Array;
  /** Those whose content it holds. */
  readonly tasks: readonly string[];
}

/** Among a snapshot's `tasks`: it may hold the content of any. */
export const ANY_TASK = "*";

export interface ErasureCache {
  /** Drops the tasks' content from every snapshot and row, and keeps it out. */
  erase(tasks: readonly string[]): boolean;
  has(task: string): boolean;
  /** The erased tasks for which `finish` has not been called, the latest first. */
  unfinished(): string[];
  finish(task: string): void;
  forget(): void;
}

/** One user's private cache for one store. Losing any of it costs time and nothing else. */
export interface SnapshotCache {
  /** The latest intact snapshot that is not after `at`. */
  load(name: string, at: Moment | undefined): Uint8Array | undefined;
  /** Saves both or neither. It declines if it no longer holds the rows up to `since`, which these continue. */
  save(name: string, snapshot: Snapshot, rows: readonly PlacedRow[], since: Position): boolean;
  /** Each key's latest row up to `through`, in the order of the keys. */
  rows(name: string, query: RowQuery, through: Position): PlacedRow[];
  forget(name: string): void;
  /** A cache that does not outlast its process needs none. */
  readonly erasures?: ErasureCache;
  close(): void;
}

/** The last record folded. A store that was replaced or restored no longer has it in the same place. */
export interface Anchor {
  readonly stream: string;
  readonly revision: number;
  readonly position: Position;
  readonly hash: string;
}

/** All that a view knows. */
export interface Progress {
  readonly folds: Map<string, StreamFold>;
  anchor: Anchor | undefined;
  recordedAt: number;
  /** As `recordedAt`, but only of records that count. */
  acceptedAt: number;
  sinceMilestone: number;
  /** Of every record folded, and the verdicts on it. */
  digest: string;
  /** Some fold is outdated. */
  outdated: boolean;
  /** Empty unless the projection is indexed. */
  readonly fingerprints: Fingerprints;
  readonly holes: Hole[];
  /** The streams that the store has named as `truncated`. */
  readonly truncated: Set<string>;
  /** Of the last record of the trust stream that was known. Any later one lies ahead. */
  trustPosition: Position;
  readonly gaps: Gap[];
  /** Where reading had got to, if that is a long way past the anchor. */
  passed: Landmark | undefined;
  /** The state of the projection's reducer, once it has one. */
  reduced?: unknown;
}

/** Raised whenever `Progress` changes. */
const LAYOUT = 9;

/** A recovery changes the name, so that no snapshot of what the store has lost is used after it. */
export const snapshotName = ({ name, version, aggregates }: Projection, epochFloor: number): string =>
  `${name}@${[LAYOUT, HIGHEST_LEVEL, epochFloor, trustAggregate.version, version, ...aggregates.map((each) => each.version)].join(".")}`;

export const newProgress = (): Progress => ({
  folds: new Map(),
  anchor: undefined,
  recordedAt: 0,
  acceptedAt: 0,
  sinceMilestone: 0,
  digest: "",
  outdated: false,
  fingerprints: [],
  holes: [],
  truncated: new Set(),
  trustPosition: 0,
  gaps: [],
  passed: undefined,
});

export function revive<Saved>(bytes: Uint8Array): Saved | undefined {
  try {
    return deserialize(bytes);
  } catch {
    // A newer Node wrote it.
    return undefined;
  }
}

export const isAskedFor = ({ table, key }: Row, query: RowQuery): boolean =>
  table === query.table &&
  key.startsWith(query.keyPrefix ?? "") &&
  key.includes(query.containing ?? "", query.keyPrefix?.length) &&
  (query.after === undefined || key > query.after);

/** A view's side of the cache: where to start from, and the rows that are not saved yet. */
export class ViewSnapshots {
  private readonly name: string;
  private savedThrough: Position = 0;
  private unsaved: PlacedRow[] = [];
  /** Erased tasks of which this user may still have copies. */
  private readonly erased = new Set<string>();

  constructor(
    private readonly cache: SnapshotCache,
    private readonly erasures: Erasures,
    projection: Projection,
    epochFloor: number,
  ) {
    this.name = snapshotName(projection, epochFloor);
  }

  async restore(
    at: Moment | undefined,
    holds: (anchor: Anchor, progress: Progress) => Promise<boolean>,
  ): Promise<Progress | undefined> {
    const bytes = this.cache.load(this.name, at);
    if (!bytes) return undefined;
    const progress = revive<Progress>(bytes);
    if (progress?.anchor && (await holds(progress.anchor, progress))) {
      this.savedThrough = progress.anchor.position;
      return progress;
    }
    this.cache.forget(this.name);
    return undefined;
  }

  add(rows: readonly Row[], position: Position): void {
    for (const row of rows) this.unsaved.push({ ...row, position });
  }

  erase(task: string): void {
    this.erased.add(task);
    this.unsaved = this.unsaved.flatMap((row) => {
      if (row.content?.task !== task) return row;
      return row.content.remains ? { ...row, ...row.content.remains } : [];
    });
  }

  /** No snapshot is saved until this has succeeded, so that the next command meets the erasure again. */
  removeErased(): boolean {
    if (this.erased.size > 0 && this.erasures.removeCopies(this.erased)) this.erased.clear();
    return this.erased.size === 0;
  }

  save(progress: Progress, milestone: boolean): void {
    const position = progress.anchor?.position ?? 0;
    const hasNews = position !== this.savedThrough || this.unsaved.length > 0;
    if (!this.removeErased() || !(hasNews || milestone)) return;
    const tasks = [...new Set([...progress.folds.values()].flatMap(tasksIn))];
    const snapshot = { position, recordedAt: progress.recordedAt, milestone, bytes: serialize(progress), tasks };
    if (!this.cache.save(this.name, snapshot, this.unsaved, this.savedThrough)) return;
    this.savedThrough = position;
    this.unsaved = [];
  }

  rows(query: RowQuery): PlacedRow[] {
    const recent = this.unsaved.filter((row) => isAskedFor(row, query));
    const saved = this.savedThrough > 0 ? this.cache.rows(this.name, query, this.savedThrough) : [];
    const latest = new Map([...saved, ...recent].map((row) => [row.key, row]));
    return [...latest.values()].sort((a, b) => (a.key < b.key ? -1 : 1)).slice(0, query.limit);
  }
}
