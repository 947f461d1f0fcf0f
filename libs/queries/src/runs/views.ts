import type { Moment } from "@tenure/contracts";
import { KeyedMutex, type View } from "@tenure/log";
import { runProjection } from "@tenure/projections";
import type { KeptRuns, ReadContext } from "../context.ts";
import { RunReader } from "./stream.ts";

/** A case takes 5 to 25 bytes of a view, so these bound the memory. */
const MOST_KEPT = { views: 128, cases: 4_000_000 };
/** The snapshot of a large run takes a while to save, and a run that is going soon outdates it. */
const SAVE_EVERY_MS = 10_000;

interface Kept {
  readonly view: View;
  readonly cases: number;
  /** An erasure or a recovery changes what the same records fold to. */
  readonly basis: string;
  readonly savedAt: number;
}

/** For a process that is asked about the same runs again and again: it reads only what is new since last time. */
export class RunViews implements KeptRuns {
  /** The most recently used is last. */
  private readonly views = new Map<string, Kept>();
  private readonly turns = new KeyedMutex();

  viewOf(context: ReadContext, id: string, at?: Moment): Promise<View> {
    const key = JSON.stringify([id, at]);
    return this.turns.take(key, async () => {
      const basis = `${context.log.epochFloor} ${context.log.erasures.has(id)}`;
      const kept = this.views.get(key)?.basis === basis ? this.views.get(key) : undefined;
      // A view that fails half way is not put back.
      this.views.delete(key);
      await kept?.view.catchUp(at);
      const view = kept?.view ?? (await context.log.view(runProjection(id), at));
      const { run } = new RunReader(id, view);
      const now = context.clock.elapsed();
      const isFresh = kept && now - kept.savedAt < SAVE_EVERY_MS && !run.session?.ended;
      if (!isFresh) view.save();
      this.keep(key, { view, cases: run.cases, basis, savedAt: isFresh ? kept.savedAt : now });
      return view;
    });
  }

  private keep(key: string, kept: Kept): void {
    let cases = [...this.views.values()].reduce((sum, each) => sum + each.cases, kept.cases);
    for (const [oldest, each] of this.views) {
      if (this.views.size < MOST_KEPT.views && (cases <= MOST_KEPT.cases || this.views.size === 1)) break;
      this.views.delete(oldest);
      cases -= each.cases;
    }
    this.views.set(key, kept);
  }
}
