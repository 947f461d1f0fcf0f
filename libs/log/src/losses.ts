import type { AppendCheck, Projection, StoredRecord } from "@tenure/contracts";
import type { Hole } from "@tenure/trust";
import { addHoleTo, probeForHoles } from "./holes.ts";
import { aggregateFor } from "./projection.ts";
import type { Progress } from "./snapshots.ts";
import { type EventStore, StoreError, wentBack } from "./store.ts";
import type { StreamFold } from "./stream-fold.ts";
import type { Witness } from "./witness.ts";

/** Checks that the store still has the history that one view folds, and tells the witness what it finds. */
export class LossCheck {
  constructor(
    private readonly source: { readonly store: EventStore; readonly witness: Witness },
    private readonly projection: Projection,
    private readonly progress: () => Progress,
  ) {}

  /** Those in the view's streams that no recovery has accepted. */
  get holes(): Hole[] {
    return this.source.witness.unaccepted(this.progress().holes);
  }

  /** Call it when the view has jumped to a snapshot. */
  restored(): void {
    const { anchor, holes } = this.progress();
    if (anchor) this.source.witness.found(anchor.hash, anchor.position);
    for (const hole of holes) this.source.witness.foundHole(hole);
  }

  /** Whether a stream can have lost records since they were read. */
  mayHaveLost(stream: string): boolean {
    return this.source.store.count !== undefined || this.progress().truncated.has(stream);
  }

  /** Finds the holes among the records folded so far. A store that cannot count is asked only about `guarded` streams. */
  async probe(isSuspect = (stream: string): boolean => this.mayHaveLost(stream)): Promise<void> {
    const { folds, holes } = this.progress();
    const probes = [...folds]
      .filter(([stream]) => isSuspect(stream))
      .map(([stream, { revision }]) => probeForHoles(this.source.store, stream, revision, holes));
    for (const hole of (await Promise.all(probes)).flat()) this.addHole(hole);
  }

  /** Revisions count up by one. One that comes again was written after the store had lost the first. */
  expectNext({ revision: last }: StreamFold, { stream, revision }: StoredRecord): void {
    if (revision === last + 1 || this.isDisposable(stream)) return;
    if (revision <= last) throw new StoreError(wentBack(this.source.store.location));
    this.addHole({ stream, from: last + 1, to: revision - 1 });
  }

  /** Has the machine remember the newest lasting event of a page, so that a restore of the store is noticed. */
  async note(checks: readonly AppendCheck[]): Promise<void> {
    const newest = checks.findLast(({ kind, stream }) => kind === "accepted" && !this.isDisposable(stream));
    const record = newest?.records.at(-1);
    try {
      if (record) await this.source.witness.note(record);
    } catch (error) {
      // The page is folded, so its checks must be given. The next write compares the store with the record again.
      if (!(error instanceof StoreError)) throw error;
    }
  }

  private isDisposable(stream: string): boolean {
    return aggregateFor(this.projection.aggregates, stream)?.isDisposable === true;
  }

  private addHole(hole: Hole): void {
    addHoleTo(this.progress().holes, hole);
    this.source.witness.foundHole(hole);
  }
}
