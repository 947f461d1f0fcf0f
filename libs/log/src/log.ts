import {
  type Aggregate,
  type Author,
  type Clock,
  type Decision,
  type DomainEvent,
  type Position,
  type Recorded,
  streamName,
  TenureError,
} from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { type Identity, isSignedBy, type SignatureCheck } from "./identity.ts";
import { isAcceptedBy, type Moment, type Projection, streamProjection } from "./projection.ts";
import { type SnapshotCache, snapshotName } from "./snapshots.ts";
import { type EventStore, orThrow } from "./store.ts";
import { authorFor, foldRecord, type Judge, newFold } from "./stream-fold.ts";
import { accepted, type Outcome, type TransactOptions, transact } from "./transact.ts";
import { authorAt, isOpen, TRUST_STREAM, type Trust, type TrustEvent, trustAggregate } from "./trust.ts";
import { Turns } from "./turns.ts";
import { type Mark, View, type ViewSource } from "./view.ts";

export interface LogOptions {
  readonly store: EventStore;
  readonly cache: SnapshotCache;
  readonly identity: Identity;
  /** The name under which this key founds the store or enrols itself. */
  readonly name: string;
  readonly clock: Clock;
  /** Gives a fresh lower-case UUID. */
  newId(): string;
}

const MAX_OWN_SIGNATURES = 256;

/** A store, seen through one key: verified reads, and signed writes. */
export class Log {
  readonly store: EventStore;
  readonly key: string;
  private readonly source: ViewSource;
  private readonly trustView: View;
  private trustReadThrough: Position = 0;
  private readonly writes = new Turns();
  private readonly closing = new AbortController();
  /** Signatures that this process has just made, by hash. Reading them back needs no arithmetic. */
  private readonly ownSignatures = new Map<string, string>();

  private constructor(private readonly options: LogOptions) {
    const { store, cache, identity } = options;
    this.store = store;
    this.key = identity.key;
    this.source = { store, cache, judgeThrough: (position) => this.judgeThrough(position) };
    const projection = streamProjection(trustAggregate, "", Number.POSITIVE_INFINITY);
    this.trustView = new View({ store, cache, judgeThrough: async () => this.judge() }, projection);
  }

  /** Reads the trust stream, and writes nothing. */
  static async open(options: LogOptions): Promise<Log> {
    const log = new Log(options);
    await log.trustView.restore();
    await log.refreshTrust();
    return log;
  }

  /** As last read. */
  get trust(): Trust {
    return this.trustView.peek(trustAggregate, "") ?? trustAggregate.initial;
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
    const view = await this.snapshot(projection, at);
    await view.catchUp(at);
    return view;
  }

  /** A view at the latest snapshot that is not after `at`, or before the first event if there is none. */
  async snapshot(projection: Projection, at?: Moment): Promise<View> {
    const view = new View(this.source, projection);
    await view.restore(at);
    return view;
  }

  /** Deletes a projection's snapshots, so that its next view folds the log from the start. */
  forget(projection: Projection): void {
    this.options.cache.forget(snapshotName(projection));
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
    const { records } = await orThrow(this.store.readStream(streamName(aggregate, id), query));
    const judge = await this.judgeThrough(records[0]?.position ?? 0);
    const fold = newFold(aggregate.initial);
    return records
      .toReversed()
      .flatMap((record) => foldRecord(aggregate, fold, record, judge))
      .flatMap((verdict) => (isAcceptedBy(aggregate, verdict) ? verdict.events : []))
      .slice(-limit);
  }

  /** Founds the store under this key, unless someone already has. */
  async found({ open }: { readonly open: boolean }): Promise<void> {
    if (this.trust.founding) return;
    const founded: TrustEvent = { type: "StoreFounded", data: { name: this.options.name, open } };
    accepted(await this.changeTrust((trust) => E.right(trust.founding ? [] : [founded])));
  }

  changeTrust(decide: (trust: Trust) => Decision<TrustEvent>): Promise<Outcome<Trust>> {
    return this.transact(this.trustView, trustAggregate, "", decide);
  }

  /**
   * Runs one command against one stream of `view`. `decide` may be called more than once. A store that fails with
   * nothing written throws a `StoreError`.
   */
  transact<State, Event extends DomainEvent>(
    view: View,
    aggregate: Aggregate<State, Event>,
    id: string,
    decide: (state: State) => Decision<Event>,
    options: TransactOptions = {},
  ): Promise<Outcome<State>> {
    const stream = streamName(aggregate, id);
    // Commands of one process queue up rather than conflict with each other.
    return this.writes.take(stream, async () => {
      if (this.trustView.outdated)
        throw new TenureError("failed", "A newer release manages this store. Upgrade Tenure.");
      const author = authorFor(this.trust, stream, this.key) ?? (await this.enrol());
      const { store, clock, newId } = this.options;
      const identity = { key: this.key, sign: (hash: string) => this.sign(hash) };
      const writer = {
        store,
        storeId: this.trust.founding?.store,
        identity,
        author,
        clock,
        newId,
        closed: this.closed,
      };
      return transact(writer, view, aggregate, stream, decide, options);
    });
  }

  /** This key's standing, after enrolling it if it is new and the store is open. */
  async enrol(): Promise<Author> {
    const { key } = this;
    const enrolled: TrustEvent = { type: "KeyEnrolled", data: { key, name: this.options.name, role: "user" } };
    if (!authorAt(this.trust, key)) {
      accepted(await this.changeTrust((trust) => E.right(isOpen(trust) && !trust.keys.has(key) ? [enrolled] : [])));
    }
    const author = authorAt(this.trust, key);
    if (author) return author;
    throw new TenureError("failed", this.whyUntrusted());
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.trustView.save();
    this.options.cache.close();
    await this.store.close();
  }

  private whyUntrusted(): string {
    const { location } = this.store;
    if (!this.trust.founding) return `${location} has no ${TRUST_STREAM} stream yet. Found it with \`tenure init\`.`;
    if (this.trust.keys.has(this.key)) {
      return `Your key was revoked in ${location}. Move the key file aside to get a new one, and have that enrolled.`;
    }
    return `Your key is not enrolled in ${location}. Ask an administrator to run: tenure key enrol ${this.key}`;
  }

  private sign(hash: string): string {
    const signature = this.options.identity.sign(hash);
    if (this.ownSignatures.size >= MAX_OWN_SIGNATURES) this.ownSignatures.clear();
    this.ownSignatures.set(hash, signature);
    return signature;
  }

  private readonly isSignedBy: SignatureCheck = (key, hash, signature) =>
    (key === this.key && this.ownSignatures.get(hash) === signature) || isSignedBy(key, hash, signature);

  private judge(): Judge {
    return { trust: this.trust, isSignedBy: this.isSignedBy };
  }

  /** Reads never go back in time, so trust that is read after a record is complete up to that record. */
  private async judgeThrough(position: Position): Promise<Judge> {
    if (position > this.trustReadThrough) {
      await this.refreshTrust();
      this.trustReadThrough = Math.max(this.trustReadThrough, position);
    }
    return this.judge();
  }
}
