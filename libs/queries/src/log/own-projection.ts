import { serialize } from "node:v8";
import { type AppendCheck, isAcceptedBy, type Moment, type Position, TenureError } from "@tenure/contracts";
import { ANY_TASK, KeyedMutex, revive, type View } from "@tenure/log";
import { type HistoryEntry, historyEntryOf } from "@tenure/projections";
import { taskAggregate } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { wholly } from "../fleet/at.ts";
import { projectionFor } from "./journal.ts";

/** The fewest records between two snapshots that are kept for `at`. */
const MILESTONE_RECORDS = 1024;
/** Saving takes at most a tenth of the time, however large the state is. */
const REST_PER_SAVING_MS = 10;

/** A user's fold has thrown, hung or died. Asking again would change nothing. */
export class FoldError extends TenureError {
  constructor(message: string) {
    super("failed", message);
  }
}

/** A state of a user's fold, kept wherever their code runs. */
export interface FoldState {
  apply(events: readonly HistoryEntry[]): Promise<void>;
  save(): Promise<Uint8Array>;
  answer(): Promise<unknown>;
  discard(): void;
}

export interface OwnFold {
  readonly name: string;
  readonly version: number | string;
  /** The start of the names of the streams that it folds. */
  readonly stream: string;
  /** Changes with its version and with its code. */
  readonly fingerprint: string;
  start(saved: Uint8Array | undefined): Promise<FoldState>;
}

/** The position is saved with the state, so a resumed fold neither repeats nor misses an event. */
interface Saved {
  readonly fingerprint: string;
  readonly position: Position;
  /** Of the records up to there. A store that was replaced or restored gives another. */
  readonly digest: string;
  readonly begunAt: Position;
  readonly state: Uint8Array;
}

interface Folding {
  readonly view: View;
  readonly state: FoldState;
  /** The end of the log when the fold began. It never saw the content that was erased before. */
  readonly begunAt: Position;
  savedDigest: string;
  savedBytes: number;
  nextSaveAt: number;
  sinceMilestone: { records: number; bytes: number };
}

export interface OwnAnswer {
  readonly position: Position;
  readonly state: unknown;
}

const erasesAfter = (position: Position, check: AppendCheck): boolean =>
  isAcceptedBy(taskAggregate, check) &&
  check.events.some((event) => event.type === "ContentErased" && event.position > position);

/** Keeps a user's fold at the end of the log, with snapshots. */
export class OwnProjection {
  failure: FoldError | undefined;
  position: Position = 0;
  private live: Folding | undefined;
  private readonly mutex = new KeyedMutex();
  private readonly snapshotName: string;

  constructor(
    private readonly context: ReadContext,
    readonly fold: OwnFold,
  ) {
    this.snapshotName = `own:${fold.name}`;
  }

  catchUp(): Promise<Position> {
    return this.whenCurrent(async (live) => {
      const isDue = live.view.mark.digest !== live.savedDigest && this.context.clock.elapsed() >= live.nextSaveAt;
      if (isDue) await this.save(live, false);
      return live.view.position;
    });
  }

  async answer(at: Moment | undefined): Promise<OwnAnswer> {
    if (!at)
      return this.whenCurrent(async ({ view, state }) => ({ position: view.position, state: await state.answer() }));
    const { position } = await this.context.log.view(projectionFor(this.fold.stream), wholly(at));
    // Only a fold that is up to date knows which snapshots no erasure has outdated.
    const cleanFrom = await this.whenCurrent(async ({ begunAt }) => begunAt).catch((error) => {
      if (error instanceof FoldError) return Number.POSITIVE_INFINITY;
      throw error;
    });
    // One at a time, since each has a state of its own beside the live one.
    return this.mutex.take("past", () => this.answerAt(position, cleanFrom));
  }

  private async answerAt(position: Position, cleanFrom: Position): Promise<OwnAnswer> {
    const { view, state } = (await this.resume({ position }, cleanFrom)) ?? (await this.begin());
    try {
      for await (const checks of view.pagesTo({ position })) await state.apply(this.eventsOf(checks));
      return { position, state: await state.answer() };
    } finally {
      state.discard();
    }
  }

  private whenCurrent<A>(use: (live: Folding) => Promise<A>): Promise<A> {
    return this.mutex.take("live", async () => {
      if (this.failure) throw this.failure;
      try {
        this.live ??= (await this.resume(undefined, 0)) ?? (await this.rebuild());
        while (!(await this.foldToEnd(this.live))) {
          this.live.state.discard();
          this.live = await this.rebuild();
        }
        return await use(this.live);
      } catch (error) {
        // The view and the state may have stopped at different events.
        this.live?.state.discard();
        this.live = undefined;
        if (error instanceof FoldError) this.failure = error;
        throw error;
      }
    });
  }

  /** Gives `false` at an erasure, because the state may hold text that is now to be gone. */
  private async foldToEnd(live: Folding): Promise<boolean> {
    for await (const checks of live.view.pagesTo()) {
      if (checks.some((check) => erasesAfter(live.begunAt, check))) return false;
      await live.state.apply(this.eventsOf(checks));
      this.position = live.view.position;
      const passed = live.sinceMilestone;
      for (const { text } of checks.flatMap(({ records }) => records)) {
        passed.records++;
        passed.bytes += text.length;
      }
      // So the snapshots together grow no faster than the log.
      if (passed.records >= MILESTONE_RECORDS && passed.bytes >= live.savedBytes) await this.save(live, true);
    }
    return true;
  }

  private eventsOf(checks: readonly AppendCheck[]): HistoryEntry[] {
    return checks.flatMap((check) =>
      check.kind === "accepted" && check.stream.startsWith(this.fold.stream) ? check.events.map(historyEntryOf) : [],
    );
  }

  private rebuild(): Promise<Folding> {
    this.context.log.snapshots.forget(this.snapshotName);
    this.position = 0;
    return this.begin();
  }

  private async begin(): Promise<Folding> {
    const { log, state } = this.context;
    await state.catchUp();
    const begunAt = state.position;
    return this.folding(await log.snapshot(projectionFor(this.fold.stream), { position: 0 }), begunAt, undefined);
  }

  private async resume(at: Moment | undefined, cleanFrom: Position): Promise<Folding | undefined> {
    const { log } = this.context;
    const bytes = log.snapshots.load(this.snapshotName, at);
    const saved = bytes && revive<Saved>(bytes);
    if (saved?.fingerprint !== this.fold.fingerprint || saved.begunAt < cleanFrom) return undefined;
    const view = await log.view(projectionFor(this.fold.stream), { position: saved.position });
    return view.mark.digest === saved.digest ? this.folding(view, saved.begunAt, saved.state) : undefined;
  }

  private async folding(view: View, begunAt: Position, saved: Uint8Array | undefined): Promise<Folding> {
    return {
      view,
      state: await this.fold.start(saved),
      begunAt,
      savedDigest: view.mark.digest,
      savedBytes: saved?.length ?? 0,
      nextSaveAt: 0,
      sinceMilestone: { records: 0, bytes: 0 },
    };
  }

  private async save(live: Folding, milestone: boolean): Promise<void> {
    const { clock, log } = this.context;
    const { position, recordedAt, mark } = live.view;
    const began = clock.elapsed();
    const { fingerprint } = this.fold;
    const state = await live.state.save();
    const bytes = serialize({
      fingerprint,
      position,
      digest: mark.digest,
      begunAt: live.begunAt,
      state,
    } satisfies Saved);
    log.snapshots.save(this.snapshotName, { position, recordedAt, milestone, bytes, tasks: [ANY_TASK] }, [], 0);
    live.savedDigest = mark.digest;
    live.savedBytes = bytes.length;
    live.nextSaveAt = clock.elapsed() + REST_PER_SAVING_MS * (clock.elapsed() - began);
    if (milestone) live.sinceMilestone = { records: 0, bytes: 0 };
  }
}
