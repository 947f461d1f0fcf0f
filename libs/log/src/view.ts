import {
  type Accepted,
  type Aggregate,
  type AnyAggregate,
  type AppendCheck,
  categoryOf,
  type DomainEvent,
  idOf,
  type Moment,
  type PlacedRow,
  type Position,
  type Projection,
  type Row,
  type RowQuery,
  type StoredRecord,
  streamName,
} from "@tenure/contracts";
import { type Hole, TRUST_STREAM } from "@tenure/trust";
import { sizeWithContent } from "./content.ts";
import { type ContentReader, shortened } from "./content-reader.ts";
import { firstPast } from "./dates.ts";
import { hashOf } from "./envelope.ts";
import type { Erasures } from "./erasures.ts";
import { remember } from "./fingerprints.ts";
import type { Gaps } from "./gaps.ts";
import { KeyedMutex } from "./keyed-mutex.ts";
import { LossCheck } from "./losses.ts";
import { Pages } from "./pages.ts";
import { aggregateFor, filterOf } from "./projection.ts";
import { changedError, isLost, reread } from "./reread.ts";
import { RestedStreams } from "./rested-streams.ts";
import { type Anchor, newProgress, type Progress, type SnapshotCache, ViewSnapshots } from "./snapshots.ts";
import { type EventStore, type LogPage, orThrow } from "./store.ts";
import { foldRecord, newFold, type StreamFold, type Verifier } from "./stream-fold.ts";
import type { Witness } from "./witness.ts";

const PRESENT = Number.POSITIVE_INFINITY;

/** Spaces the snapshots of a large state further apart, so that saving stays a small part of folding. */
const RECORDS_PER_LIVE_STREAM = 4;

/** A larger record counts as several, so that the way from a snapshot is short among long responses too. */
const BYTES_PER_RECORD = 8192;

export interface ViewSource {
  readonly store: EventStore;
  readonly cache: SnapshotCache;
  readonly witness: Witness;
  readonly content: ContentReader;
  readonly erasures: Erasures;
  gapsOf(projection: Projection): Gaps;
  /** Reads trust if it has yet to come to its record at `position`. Gives the position of its last record. */
  trustThrough(position: Position): Promise<Position>;
  /** Gives a verifier whose trust has been read at least up to `position`. */
  verifierThrough(position: Position): Promise<Verifier>;
}

/** The last record that a view has folded, and a digest of all that it made of the records up to there. */
export interface Mark {
  readonly position: Position;
  readonly digest: string;
}

interface Step {
  readonly checks: readonly AppendCheck[];
  readonly done: boolean;
}

/** The verified state of a projection's streams at one position. It moves only when asked to. */
export class View {
  readonly losses: LossCheck;
  private through: Position = 0;
  /** Where reading goes on. `through` may be any number that was asked for, and a store takes only its own positions. */
  private cursor: Position = 0;
  private progress = newProgress();
  private readonly pages: Pages;
  private readonly rested: RestedStreams;
  private snapshots: ViewSnapshots | undefined;
  /** Until this is confirmed, the view is a guess. */
  private unconfirmed: Mark | undefined;
  /** What `live` has given for each kind of stream, until one of that kind changes. */
  private readonly liveByCategory = new Map<string, ReadonlyMap<string, unknown>>();
  private readonly listeners = new Set<(check: AppendCheck) => void>();
  private readonly mutex = new KeyedMutex();
  /** Tasks that the latest record has erased. */
  private readonly erased: string[] = [];
  private nextStep: Promise<Step> | undefined;
  /** How far the next step must read. */
  private wanted: Position = 0;

  constructor(
    private readonly source: ViewSource,
    readonly projection: Projection,
    epochFloor = 0,
  ) {
    this.pages = new Pages(source.store, projection, source.gapsOf(projection));
    this.losses = new LossCheck(source, projection, () => this.progress);
    this.rested = new RestedStreams(source, projection, (fold, record) => this.losses.expectNext(fold, record));
    if (projection.snapshotEvery !== undefined)
      this.snapshots = new ViewSnapshots(source.cache, source.erasures, projection, epochFloor);
  }

  /** Everything up to here has been folded. */
  get position(): Position {
    return this.through;
  }

  /** The store's time at the latest event. A record that does not count may claim any time, and so sets none. */
  get recordedAt(): number {
    return this.progress.acceptedAt;
  }

  get mark(): Mark {
    return { position: this.progress.anchor?.position ?? 0, digest: this.progress.digest };
  }

  /** What the projection's reducer has made of the appends so far. */
  get reduced(): unknown {
    this.progress.reduced ??= this.projection.reducer?.initial();
    return this.progress.reduced;
  }

  /** False from `assumeSignatures` until the view has reached that mark by the same records and verdicts. */
  get isSure(): boolean {
    return this.unconfirmed === undefined;
  }

  /** Skips the arithmetic of signatures up to a mark of the same projection. The view saves nothing from here on. */
  assumeSignatures(mark: Mark): void {
    this.unconfirmed = mark;
    this.snapshots = undefined;
  }

  /** Whether a newer release has written to any of these streams. */
  get outdated(): boolean {
    return this.progress.outdated;
  }

  /** Those in its streams that no recovery has accepted. */
  get holes(): Hole[] {
    return this.losses.holes;
  }

  /** The state of each stream of one kind that is not at rest, by id. */
  live<State, Event extends DomainEvent>(aggregate: Aggregate<State, Event>): ReadonlyMap<string, State> {
    const known = this.liveByCategory.get(aggregate.category);
    if (known) return known as ReadonlyMap<string, State>;
    const states = new Map<string, State>();
    this.liveByCategory.set(aggregate.category, states);
    for (const [stream, fold] of this.progress.folds) {
      const state = fold.state as State;
      if (categoryOf(stream) === aggregate.category && !aggregate.atRest?.(state)) states.set(idOf(stream), state);
    }
    return states;
  }

  /** The state of one stream, unless it is empty or at rest. */
  peek<State, Event extends DomainEvent>(aggregate: Aggregate<State, Event>, id: string): State | undefined {
    const state = this.progress.folds.get(streamName(aggregate, id))?.state as State | undefined;
    // A stream at rest stays in memory while an append to it is half read.
    return state !== undefined && !this.projection.stream && aggregate.atRest?.(state) ? undefined : state;
  }

  /** The state of any one stream, which is read again if it is at rest. */
  async load<State, Event extends DomainEvent>(aggregate: Aggregate<State, Event>, id: string): Promise<State> {
    return (await this.fold(aggregate, streamName(aggregate, id))).state as State;
  }

  /** A copy of how one stream stands. With `mayGuess`, one that is not in memory is taken to be empty, with no read. */
  fold(aggregate: AnyAggregate, stream: string, mayGuess = false): Promise<StreamFold> {
    return this.mutex.take("", async () => {
      if (mayGuess && !this.progress.folds.has(stream) && !this.rested.has(stream)) return newFold(aggregate.initial);
      const fold = this.progress.folds.get(stream) ?? (await this.rested.foldOf(aggregate, stream, this.through));
      return { ...fold, unfinished: [...fold.unfinished] };
    });
  }

  /** Reads again an event that this view of an indexed stream has accepted. It throws if the record has changed since. */
  eventAt(revision: number): Promise<DomainEvent> {
    return reread(this.source, this.projection, this.progress.fingerprints, revision);
  }

  /**
   * Throws if a record of these streams was changed or removed, so that an answer would leave something out. `known`
   * is the mark of another view of the same streams, at the same position.
   */
  assertIntact(known: Mark = this.mark): void {
    const [stream] = [...this.progress.folds].find(([, fold]) => fold.damaged) ?? [];
    if (stream || known.digest !== this.mark.digest) throw changedError(stream ?? this.projection.name);
  }

  /** The projection's rows as of this position, latest first. */
  rows(query: RowQuery): PlacedRow[] {
    return this.snapshots?.rows(query) ?? [];
  }

  /** Keeps a row that a query has worked out from these streams, for as long as the snapshots are kept. */
  memoize(row: Omit<Row, "content">): void {
    this.snapshots?.add([row], this.mark.position);
    this.save();
  }

  /** Calls `listener` with each verdict from now on, whoever moves the view. Returns how to stop. */
  listen(listener: (check: AppendCheck) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /**
   * Jumps to the latest snapshot that is not after `at`. Only for a view that has not moved. If it `movesNext`, the
   * read that checks the snapshot also brings the next page.
   */
  async restore(at?: Moment, movesNext = false): Promise<void> {
    const holds = (anchor: Anchor, progress: Progress): Promise<boolean> =>
      this.pages.holds(anchor, progress, movesNext);
    this.progress = (await this.snapshots?.restore(at, holds)) ?? this.progress;
    this.liveByCategory.clear();
    await this.source.trustThrough(this.progress.trustPosition);
    this.through = this.progress.anchor?.position ?? 0;
    this.cursor = this.through;
    this.losses.restored();
  }

  /** Moves to `until`, or to the present, giving each verdict on the way. It reads a page ahead at most. */
  async *advance(until?: Moment): AsyncGenerator<AppendCheck> {
    for await (const checks of this.pagesTo(until)) yield* checks;
  }

  /** As `advance`, a page at a time. The view stands at the end of each page that it gives. */
  async *pagesTo(until?: Moment): AsyncGenerator<readonly AppendCheck[]> {
    for (let done = false; !done; ) {
      const step = await this.mutex.take("", () => this.step(until));
      yield step.checks;
      done = step.done;
    }
  }

  async catchUp(until?: Moment): Promise<void> {
    while (!(await (until ? this.mutex.take("", () => this.step(until)) : this.sharedStep(PRESENT))).done);
  }

  /**
   * Moves over the news that the store has sent, and at least to `position`. That may be short of the present, but on
   * a server it takes no call.
   */
  async takeNews(position: Position = 0): Promise<void> {
    while (!(await this.sharedStep(position)).done);
  }

  /** Sleeps until the log may hold something for this view after `position`, or `signal` aborts. */
  waitBeyond(position: Position, signal: AbortSignal): Promise<void> {
    return orThrow(this.source.store.waitBeyond({ ...filterOf(this.projection), after: position }, signal));
  }

  /** Gives every verdict from here on, as it comes, until `signal` aborts. */
  async *follow(signal: AbortSignal): AsyncGenerator<AppendCheck> {
    while (!signal.aborted) {
      yield* this.advance();
      await this.waitBeyond(this.through, signal);
    }
  }

  /** Saves a snapshot for the next command to start from. */
  save(): void {
    const { progress } = this;
    const passed = this.pages.passedSince(progress, this.cursor);
    if (passed) progress.passed = passed;
    // Only a milestone replaces a snapshot of the same record.
    this.snapshots?.save(progress, passed !== undefined);
  }

  /** A read that has not begun will see all that was stored by now, so one serves everyone who asks meanwhile. */
  private sharedStep(atLeast: Position): Promise<Step> {
    this.wanted = Math.max(this.wanted, atLeast);
    this.nextStep ??= this.mutex.take("", () => {
      const { wanted } = this;
      this.nextStep = undefined;
      this.wanted = 0;
      return this.step(undefined, wanted === PRESENT ? undefined : wanted);
    });
    return this.nextStep;
  }

  /** A view of many streams has kept trust up to date as it read. */
  private verifierThrough(position: Position): Promise<Verifier> {
    return this.source.verifierThrough(this.projection.stream ? position : 0);
  }

  private async readPage(atLeast: Position | undefined): Promise<LogPage> {
    const { progress, projection } = this;
    const [whole] = await Promise.all([
      this.pages.next(this.cursor, progress.anchor, atLeast),
      // Trust that is read beside the page is complete up to what had been acknowledged.
      projection.stream && atLeast && this.source.verifierThrough(atLeast),
    ]);
    const page = shortened(whole);
    for (const stream of page.truncated ?? []) progress.truncated.add(stream);
    const trustChange = projection.stream ? undefined : page.records.findLast(({ stream }) => stream === TRUST_STREAM);
    if (!projection.stream) progress.trustPosition = await this.source.trustThrough(trustChange?.position ?? 0);
    if (!trustChange || aggregateFor(projection.aggregates, TRUST_STREAM)) return page;
    return { ...page, records: page.records.filter(({ stream }) => stream !== TRUST_STREAM) };
  }

  private async step(until: Moment | undefined, atLeast?: Position): Promise<Step> {
    const page = await this.readPage(atLeast);
    const verifier = {
      ...(await this.verifierThrough(page.records.at(-1)?.position ?? 0)),
      contents: await this.source.content.read(page.records),
    };
    const stop = until ? firstPast(until, page.records, this.recordedAt, verifier) : -1;
    const checks: AppendCheck[] = [];
    for (const record of stop < 0 ? page.records : page.records.slice(0, stop)) {
      const aggregate = aggregateFor(this.projection.aggregates, record.stream);
      if (aggregate) {
        const fold = this.progress.folds.get(record.stream) ?? (await this.rested.foldBefore(aggregate, record));
        checks.push(...this.take(aggregate, fold, record, verifier));
        if (this.erased.length > 0) await this.dropErased(record.position);
      }
      this.through = record.position;
      this.cursor = record.position;
    }
    this.snapshots?.removeErased();
    if (stop < 0 && (!until || ("position" in until && page.through <= until.position))) {
      this.cursor = Math.max(this.cursor, page.through);
    }
    if (!until) this.through = Math.max(this.through, page.through);
    else if ("position" in until) this.through = Math.max(this.through, Math.min(until.position, page.through));
    await this.losses.note(checks);
    // The next page may show that the date at which this one stopped was false.
    const isInDoubt = stop > 0 && !page.end && until !== undefined && "time" in until;
    return { checks, done: (page.end || stop >= 0) && !isInDoubt };
  }

  private take(aggregate: AnyAggregate, fold: StreamFold, record: StoredRecord, verifier: Verifier): AppendCheck[] {
    const { progress } = this;
    const { stream, revision, position } = record;
    this.losses.expectNext(fold, record);
    this.liveByCategory.delete(aggregate.category);
    const isAssumed = position <= (this.unconfirmed?.position ?? 0);
    const checks = foldRecord(aggregate, fold, record, isAssumed ? { ...verifier, isSignedBy: () => true } : verifier);
    progress.digest = hashOf(`${progress.digest} ${fold.hash} ${checks.map(({ kind }) => kind)} ${record.signature}`);
    if (progress.digest === this.unconfirmed?.digest) this.unconfirmed = undefined;
    progress.outdated ||= fold.outdated;
    const rests = !this.projection.stream && !fold.outdated && fold.unfinished.length === 0;
    this.rested.delete(stream);
    if (rests && aggregate.atRest?.(fold.state)) {
      progress.folds.delete(stream);
      this.rested.keep(stream, fold);
    } else progress.folds.set(stream, fold);
    this.pages.noteGap(progress, position);
    progress.anchor = { stream, revision, position, hash: fold.hash };
    this.source.witness.found(fold.hash, position);
    progress.recordedAt = Math.max(progress.recordedAt, record.recordedAt);

    for (const check of checks) {
      if (check.kind === "accepted") {
        progress.acceptedAt = Math.max(progress.acceptedAt, record.recordedAt);
        if (this.projection.isIndexed) {
          for (const each of check.records) {
            remember(progress.fingerprints, each.revision, each === record ? fold.hash : hashOf(each.text));
          }
        }
        this.snapshots?.add(this.projection.rows?.(check) ?? [], position);
        progress.reduced = this.projection.reducer?.take(this.reduced, check);
        this.heedContent(aggregate, fold, check);
      }
      for (const listener of this.listeners) listener(check);
    }
    const spacing = Math.max(this.projection.snapshotEvery ?? 0, RECORDS_PER_LIVE_STREAM * progress.folds.size);
    progress.sinceMilestone += 1 + Math.floor(sizeWithContent(record) / BYTES_PER_RECORD);
    if (progress.sinceMilestone >= spacing && fold.unfinished.length === 0) {
      progress.sinceMilestone = 0;
      this.snapshots?.save(progress, true);
    }
    return checks;
  }

  private heedContent({ content }: AnyAggregate, fold: StreamFold, { events, stream }: Accepted): void {
    // A view of many streams may have yet to come to the erasure that accounts for missing content.
    if (this.projection.stream) fold.damaged ||= events.some((event) => isLost(event.content));
    if (!events.some(({ type }) => type === content?.erasedBy)) return;
    const task = idOf(stream);
    this.source.erasures.see(task);
    this.snapshots?.erase(task);
    this.erased.push(task);
  }

  /** Folds again, without the content, any stream that an erased task has left unfinished. */
  private async dropErased(through: Position): Promise<void> {
    const erased = this.erased.splice(0);
    this.rested.clear();
    for (const [stream, { tasks }] of this.projection.stream ? [] : this.progress.folds) {
      const aggregate = tasks.some((task) => erased.includes(task)) && aggregateFor(this.projection.aggregates, stream);
      if (!aggregate) continue;
      this.progress.folds.set(stream, await this.rested.refold(aggregate, stream, through));
      this.liveByCategory.delete(aggregate.category);
    }
  }
}
