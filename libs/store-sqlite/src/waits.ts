import type { Position } from "@tenure/contracts";
import type { LogQuery } from "@tenure/log";
import type { CommitNotifier } from "./commit-notifier.ts";

interface Log {
  /** Where it ends. It throws if the store is busy or lost. Only a `thorough` look checks the files. */
  head(thorough: boolean): Position;
  hasBeyond(query: LogQuery): boolean;
}

interface Wait {
  query: LogQuery;
  end(isSound: boolean): void;
}

/** Those in this process who wait for records. One look at the store serves them all. */
export class Waits {
  private readonly waits = new Set<Wait>();
  private stopListening: (() => void) | undefined;

  constructor(
    private readonly notifier: CommitNotifier,
    private readonly log: Log,
  ) {}

  /** Resolves to `false` if it ended because the store could not be read. */
  beyond(query: LogQuery, signal: AbortSignal): Promise<boolean> {
    return new Promise((done) => {
      if (signal.aborted) return done(true);
      const giveUp = (): void => wait.end(true);
      const wait: Wait = {
        query,
        end: (isSound) => {
          signal.removeEventListener("abort", giveUp);
          this.remove(wait);
          done(isSound);
        },
      };
      this.waits.add(wait);
      signal.addEventListener("abort", giveUp);
      this.stopListening ??= this.notifier.listen(() => this.look([...this.waits], true));
      this.look([wait], false);
    });
  }

  endAll(): void {
    for (const wait of this.waits) wait.end(true);
  }

  private remove(wait: Wait): void {
    this.waits.delete(wait);
    if (this.waits.size > 0) return;
    this.stopListening?.();
    this.stopListening = undefined;
  }

  private look(waits: readonly Wait[], thorough: boolean): void {
    try {
      const head = this.log.head(thorough);
      for (const wait of waits.filter(({ query }) => head > query.after)) {
        if (this.log.hasBeyond(wait.query)) wait.end(true);
        else wait.query = { ...wait.query, after: head };
      }
    } catch {
      // The read that follows will wait its turn, or say what is wrong.
      for (const wait of waits) wait.end(false);
    }
  }
}
