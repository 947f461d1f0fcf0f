import { readFileSync } from "node:fs";
import { plural } from "@tenure/contracts";
import type { Target } from "@tenure/evals/calls";
import type { TargetSpec } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";
import { CANCELLED, onAbort } from "./limits.ts";

/** macOS has no `/proc`, and allows at least this many. */
const USUAL_LIMIT = 10_240;

let limit: number | undefined;

/** How many files this process may have open. Node has already raised that as far as it may. */
function openFileLimit(): number {
  const read = (): number => Number(/open files +(\d+)/.exec(readFileSync("/proc/self/limits", "utf8"))?.[1]);
  limit ??= E.getOrElse(() => 0)(E.tryCatch(read, String)) || USUAL_LIMIT;
  return limit;
}

/** The store, the datasets and Node itself need some too. */
const spareFiles = (): number => Math.max(0, openFileLimit() - 96);

export const filesForIdleSockets = (): number => Math.ceil(spareFiles() / 8);

/** One call of an API holds a socket, and one of a command four pipes. */
export const FILES_PER_CALL = { api: 1, command: 4 };

const filesForCalls = (): number => spareFiles() - filesForIdleSockets();

let used = 0;
const waiting = new Set<{ readonly files: number; start(): void }>();

const fits = (files: number): boolean => used === 0 || used + files <= filesForCalls();

function release(files: number): void {
  used -= files;
  for (const next of waiting) {
    if (!fits(next.files)) return;
    waiting.delete(next);
    used += next.files;
    next.start();
  }
}

/** Resolves to false if `signal` aborts first. */
function acquire(files: number, signal: AbortSignal): Promise<boolean> {
  if (signal.aborted) return Promise.resolve(false);
  return new Promise((resolve) => {
    const end = (hasFiles: boolean): void => {
      waiting.delete(waiter);
      unlisten();
      resolve(hasFiles);
    };
    const waiter = { files, start: () => end(true) };
    const unlisten = onAbort(signal, () => end(false));
    waiting.add(waiter);
  });
}

/** Has a call wait, before its time starts to count, until the process can open the files that it needs. */
export const withinFileLimit = (target: Target, files: number): Target => ({
  close: () => target.close(),
  call: (call, signal) => async () => {
    if (waiting.size === 0 && fits(files)) used += files;
    else if (!(await acquire(files, signal))) return E.left(CANCELLED);
    try {
      return await target.call(call, signal)();
    } finally {
      release(files);
    }
  },
});

/** Says so if the limit allows fewer than `calls` calls of these targets at once. */
export function whyFewerCalls(targets: readonly TargetSpec[], calls: number): string | undefined {
  const files = Math.max(
    ...targets.map(({ kind }) => (kind === "api" || kind === "command" ? FILES_PER_CALL[kind] : 0)),
  );
  const most = Math.max(1, Math.floor(filesForCalls() / files));
  return files > 0 && most < calls
    ? `at most ${plural(most, "call")} will run at once, because this process may open only ${plural(openFileLimit(), "file")}. Raise the hard limit (ulimit -Hn)`
    : undefined;
}
