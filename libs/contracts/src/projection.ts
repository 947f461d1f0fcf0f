import type { AnyAggregate } from "./aggregate.ts";
import { type Aggregate, categoryOf, type DomainEvent, type Position, streamName } from "./aggregate.ts";
import type { Accepted, AppendCheck } from "./records.ts";

/** A point in the log: a position, or a time by the store's clock. `wholeAppend` goes on to the end of that append. */
export type Moment = { readonly position: Position; readonly wholeAppend?: boolean } | { readonly time: number };

/** A fact to look up later without holding it in memory. A later row with the same table and key replaces it. */
export interface Row {
  readonly table: string;
  readonly key: string;
  /** JSON. */
  readonly value: unknown;
  /** If the key or the value may hold a task's content: what takes the row's place, if anything, when that is erased. */
  readonly content?: { readonly task: string; readonly remains: Pick<Row, "key" | "value"> | undefined };
}

/** A read model that a view keeps, and snapshots, beside its streams. It is plain data, and `take` may change it in place. */
export interface Reducer<State = unknown> {
  initial(): State;
  take(state: State, append: Accepted): State;
}

/** Which streams a view folds. */
export interface Projection {
  readonly name: string;
  /** Raised whenever `rows` or `reducer` changes. The aggregates have versions of their own. */
  readonly version: number;
  readonly aggregates: readonly AnyAggregate[];
  /** Those of `aggregates` whose streams are checked for holes even where each check costs a call. */
  readonly guarded?: readonly AnyAggregate[];
  /** Narrows the projection to one stream. */
  readonly stream?: string;
  /** With `stream`: its view can give any accepted event again, for 16 bytes a record. */
  readonly isIndexed?: boolean;
  /** Small records between the snapshots that are kept for time travel. Without it, nothing is cached at all. */
  readonly snapshotEvery?: number;
  rows?(append: Accepted): readonly Row[];
  readonly reducer?: Reducer;
}

export const streamProjection = (aggregate: AnyAggregate, id: string, snapshotEvery?: number): Projection => {
  const stream = streamName(aggregate, id);
  return { name: stream, version: 1, aggregates: [aggregate], stream, snapshotEvery };
};

/** Narrows a check to an accepted append of one kind of stream. */
export const isAcceptedBy = <State, Event extends DomainEvent>(
  aggregate: Aggregate<State, Event>,
  check: AppendCheck,
): check is Accepted<State, Event> => check.kind === "accepted" && categoryOf(check.stream) === aggregate.category;

export interface PlacedRow extends Row {
  readonly position: Position;
}

export interface RowQuery {
  readonly table: string;
  readonly keyPrefix?: string;
  /** Part of the rest of the key. */
  readonly containing?: string | undefined;
  /** The last key of the page before. */
  readonly after?: string | undefined;
  readonly limit?: number;
}

/** What a projection has folded to, at one position. */
export interface ReadModel {
  /** Everything up to here has been folded. */
  readonly position: Position;
  /** The streams that lack revisions, unless a recovery has accepted that. */
  readonly holes: readonly { readonly stream: string }[];
  /** The state of each stream of one kind that is not at rest, by id. */
  live<State, Event extends DomainEvent>(aggregate: Aggregate<State, Event>): ReadonlyMap<string, State>;
  /** The state of one stream, unless it is empty or at rest. */
  peek<State, Event extends DomainEvent>(aggregate: Aggregate<State, Event>, id: string): State | undefined;
  /** The projection's rows, in the order of their keys. */
  rows(query: RowQuery): PlacedRow[];
}
