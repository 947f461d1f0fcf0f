import { closeSync, type FSWatcher, openSync, watch, writeSync } from "node:fs";
import { createFile } from "./schema.ts";

/** Covers a writer that died between its commit and its notice, and a system that is out of file watches. */
const BACKSTOP_MS = 500;

/**
 * Tells other processes of a commit, through a small file beside the store. Watching the database's own
 * files will not do: they change before the commit can be read.
 */
export class CommitNotifier {
  private file: number | undefined;
  private watcher: FSWatcher | undefined;
  private backstop: NodeJS.Timeout | undefined;
  private readonly listeners = new Set<() => void>();

  constructor(private readonly path: string) {}

  announceCommit(): void {
    this.notify();
    bestEffort(() => {
      if (this.file === undefined) createFile(this.path);
      this.file ??= openSync(this.path, "r+");
      writeSync(this.file, "\n", 0);
    });
  }

  /** Calls `listener` after any commit, and now and then without one. Returns how to stop. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    this.backstop ??= setInterval(this.notify, BACKSTOP_MS);
    bestEffort(() => {
      if (!this.watcher) createFile(this.path);
      this.watcher ??= watch(this.path, { persistent: false }, this.notify).on("error", () => {});
    });
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size > 0) return;
      clearInterval(this.backstop);
      this.backstop = undefined;
    };
  }

  close(): void {
    this.watcher?.close();
    if (this.file !== undefined) closeSync(this.file);
  }

  private readonly notify = (): void => {
    for (const listener of [...this.listeners]) listener();
  };
}

function bestEffort(work: () => void): void {
  try {
    work();
  } catch {
    // The backstop makes up for it.
  }
}
