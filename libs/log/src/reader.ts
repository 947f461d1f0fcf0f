import {
  type Aggregate,
  type DomainEvent,
  isAcceptedBy,
  type Moment,
  type Position,
  type Projection,
  type Recorded,
  streamName,
  streamProjection,
  TenureError,
} from "@tenure/contracts";
import {
  epochFloorOf,
  type Hole,
  levelAt,
  type Recovery,
  TRUST_STREAM,
  type Trust,
  trustAggregate,
} from "@tenure/trust";
import { ContentReader } from "./content-reader.ts";
import { Erasures } from "./erasures.ts";
import { Gaps } from "./gaps.ts";
import { explainHoles, probeForHoles } from "./holes.ts";
import { prefixesOf } from "./projection.ts";
import { isSignedBy } from "./signer.ts";
import { type SnapshotCache, snapshotName } from "./snapshots.ts";
import { type EventStore, orThrow, StoreError, wentBack } from "./store.ts";
import { foldRecord, newFold, type Verifier } from "./stream-fold.ts";
import { type Mark, View, type ViewSource } from "./view.ts";
import { type Seen, type SeenRecord, Witness } from "./witness.ts";

export interface ReaderOptions {
  readonly store: EventStore;
  readonly cache: SnapshotCache;
  /** The public key of the user who asks. */
  readonly key: string;
  /** Without it, only a restore during this reader's life is noticed. */
  readonly seen?: SeenRecord | undefined;
  /** Removes whatever files this user keeps of tasks that have been erased. */
  readonly removeFiles?: ((tasks: ReadonlySet<string>) => void) | undefined;
}

/** A store, seen through verification. Nothing here appends, or gives an event that has not been verified. */
export class LogReader {
  /** The part of the store that gives no records. */
  readonly store: Pick<EventStore, "location" | "waitBeyond">;
  readonly key: string;
  readonly erasures: Erasures;
  /** For folds that keep their state outside a view. */
  readonly snapshots: Pick<SnapshotCache, "load" | "save" | "forget">;
  protected readonly content: ContentReader;
  protected readonly trustView: View;
  private readonly source: ViewSource;
  private readonly gaps = new Map<string, Gaps>();
  private trustReadThrough: Position = 0;
  private readonly closing = new AbortController();

  protected constructor({ store, cache, key, seen, removeFiles }: ReaderOptions) {
    this.store = store;
    this.key = key;
    this.snapshots = cache;
    const erasures = new Erasures(cache.erasures, removeFiles);
    this.erasures = erasures;
    this.content = new ContentReader(store, (task) => erasures.has(task));
    this.source = {
      store,
      cache,
      witness: new Witness(store, seen, () => this.trust),
      content: this.content,
      erasures,
      trustThrough: (position) => this.trustThrough(position),
      gapsOf: (projection) => this.gapsOf(projection),
      verifierThrough: (position) => this.verifierThrough(position),
    };
    const projection = streamProjection(trustAggregate, "", Number.POSITIVE_INFINITY);
    this.trustView = new View({ ...this.source, verifierThrough: async () => this.verifier() }, projection);
  }

  static read(options: ReaderOptions): Promise<LogReader> {
    return new LogReader(options).loadTrust();
  }

  /** As last read. */
  get trust(): Trust {
    return this.trustView.peek(trustAggregate, "") ?? trustAggregate.initial;
  }

  /** The store's level, as last read. */
  get level(): number {
    return levelAt(this.trust);
  }

  /** Whether a newer release has written to the trust stream, so that this one cannot tell which events count. */
  get outdated(): boolean {
    return this.trustView.outdated;
  }

  /** As last read. */
  get epochFloor(): number {
    return epochFloorOf(this.trust);
  }

  /** The newest event that this machine has seen and the store lacks, until a recovery accepts that. */
  get loss(): Seen | undefined {
    return this.source.witness.loss;
  }

  /** Those that its views have met, and that no recovery has accepted. */
  get holes(): Hole[] {
    return this.source.witness.holes;
  }

  /** Throws if the store lacks an event that this machine has seen. */
  async assertNotRestored(): Promise<void> {
    await this.source.witness.check();
    if (this.loss) await this.refreshTrust();
    if (this.loss) throw new StoreError(wentBack(this.store.location));
  }

  /** Throws if the store has lost events on which a write to `stream` may depend. */
  async assertWhole(stream: string): Promise<void> {
    const holes = (): Hole[] => this.holes.filter((hole) => hole.stream === stream || hole.stream === TRUST_STREAM);
    await this.assertNotRestored();
    if (holes().length > 0) await this.refreshTrust();
    if (holes().length > 0) throw new TenureError("failed", explainHoles(holes()));
  }

  /** Aborts when the log is closed. */
  get closed(): AbortSignal {
    return this.closing.signal;
  }

  async refreshTrust(): Promise<Trust> {
    await this.trustView.catchUp();
    return this.trust;
  }

  /** A view as of `at`, or of the present, reached from the nearest snapshot. */
  async view(projection: Projection, at?: Moment): Promise<View> {
    const view = new View(this.source, projection, this.epochFloor);
    await view.restore(at, true);
    const meetsErasures = !projection.stream && projection.aggregates.some(({ content }) => content?.erasedBy);
    if (!at && view.position === 0 && meetsErasures) this.erasures.forget();
    await view.catchUp(at);
    if (at) return view;
    const isTrustSuspect = (): boolean => !this.source.store.count && view.losses.mayHaveLost(TRUST_STREAM);
    await Promise.all([view.losses.probe(), this.trustView.losses.probe(isTrustSuspect), this.source.witness.check()]);
    return view;
  }

  /** A view at the latest snapshot that is not after `at`, or before the first event if there is none. */
  async snapshot(projection: Projection, at?: Moment): Promise<View> {
    const view = new View(this.source, projection, this.epochFloor);
    await view.restore(at);
    return view;
  }

  /** Moves a replay to the present, and asks the store about each of its streams. Gives every hole that is news. */
  async findHoles(replay: View): Promise<Recovery["holes"]> {
    const { store, witness } = this.source;
    const lengths = new Map<string, number>();
    for await (const { stream, records } of replay.advance()) lengths.set(stream, (records.at(-1)?.revision ?? 0) + 1);
    const probes = [...lengths].map(([stream, length]) => probeForHoles(store, stream, length - 1, []));
    for (const hole of (await Promise.all(probes)).flat()) witness.foundHole(hole);
    return this.holes.map((hole) => ({ ...hole, length: lengths.get(hole.stream) ?? 0 }));
  }

  /** Deletes a projection's snapshots, so that its next view folds the log from the start. */
  forget(projection: Projection): void {
    this.source.cache.forget(snapshotName(projection, this.epochFloor));
  }

  /**
   * Lets `attach` listen to a view as of `from`, and then moves that view to `to`. Records whose signatures were checked
   * for `known`, or for a snapshot, are only hashed. If they turn out to differ, it starts again and checks them all.
   */
  async revisit<A>(
    projection: Projection,
    { from, to, known }: { readonly from: Moment; readonly to: Position; readonly known?: Mark | undefined },
    attach: (view: View) => Promise<A>,
  ): Promise<A> {
    let mark: Mark | undefined = known ?? (await this.snapshot(projection, { position: to })).mark;
    for (;;) {
      const view = await this.snapshot(projection, from);
      if (mark && mark.position > view.position) view.assumeSignatures(mark);
      await view.catchUp(from);
      const attached = await attach(view);
      await view.catchUp({ position: to });
      if (view.isSure) return attached;
      mark = undefined;
    }
  }

  /** A view before the first event, for callers that `advance` or `follow` through all of history. */
  replay(projection: Projection): View {
    return new View(this.source, { ...projection, snapshotEvery: undefined });
  }

  /** The accepted events among a stream's last few records, for a stream whose older ones the store may drop. */
  async tail<State, Event extends DomainEvent>(
    aggregate: Aggregate<State, Event>,
    id: string,
    limit: number,
  ): Promise<Recorded<Event>[]> {
    // One more is read, for its hash: the first to be judged must chain to it.
    const query = { direction: "backwards", limit: limit + 1 } as const;
    const { records } = await orThrow(this.source.store.readStream(streamName(aggregate, id), query));
    const verifier = await this.verifierThrough(records[0]?.position ?? 0);
    const fold = newFold(aggregate.initial);
    return records
      .toReversed()
      .flatMap((record) => foldRecord(aggregate, fold, record, verifier))
      .flatMap((check) => (isAcceptedBy(aggregate, check) ? check.events : []))
      .slice(-limit);
  }

  /** Whether the log holds a record of `projection` after a position. */
  async hasBeyond(projection: Projection, after: Position): Promise<boolean> {
    const page = await orThrow(this.source.store.readAll({ after, prefixes: prefixesOf(projection), limit: 1 }));
    return page.records.length > 0;
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.trustView.save();
    this.source.cache.close();
    await this.source.store.close();
  }

  protected async loadTrust(): Promise<this> {
    await this.trustView.restore(undefined, true);
    await this.refreshTrust();
    await this.trustView.losses.probe();
    return this;
  }

  protected verifier(): Verifier {
    return { trust: this.trust, isSignedBy };
  }

  private async trustThrough(position: Position): Promise<Position> {
    if (position > this.trustView.position) await this.refreshTrust();
    return this.trustView.position;
  }

  private gapsOf(projection: Projection): Gaps {
    if (projection.stream) return new Gaps();
    const key = prefixesOf(projection).join();
    const gaps = this.gaps.get(key) ?? new Gaps();
    this.gaps.set(key, gaps);
    return gaps;
  }

  /** Reads never go back in time, so trust that is read after a record is complete up to that record. */
  private async verifierThrough(position: Position): Promise<Verifier> {
    if (position > this.trustReadThrough) {
      await this.refreshTrust();
      this.trustReadThrough = Math.max(this.trustReadThrough, position);
    }
    return this.verifier();
  }
}
