import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

const READ_BYTES = 256 * 1024;
const DATED_EVERY_MS = 1000;

/** Takes a job's output as it comes. It is fit to be a `Job`'s `output`. */
export interface Output {
  onChunk(chunk: Uint8Array): void;
  /** Resolves once everything has been passed on. It never rejects: lost output does not fail a job. */
  close(): Promise<void>;
}

/** The whole output of the jobs that one user ran on this machine, kept for each of a task's owners in turn. */
export interface OutputFiles {
  open(task: string, term: number): Output;
  /** Some of the bytes from `offset` on: none at the end, and `undefined` if there is no such file. */
  read(task: string, term: number, offset: number): Uint8Array | undefined;
  remove(task: string, term: number): void;
  /** In bytes, and 0 if there is no such file. */
  size(task: string, term: number): number;
}

/** Beside each file, lines of `TIME SIZE` say how long it was before what came at that time. */
const timesOf = (path: string): string => `${path}.times`;

function appendTo(folder: string, path: string): Output {
  let fd: number | undefined;
  let isOpen = true;
  let datedAt = 0;
  return {
    onChunk(chunk) {
      if (!isOpen) return;
      try {
        if (fd === undefined) mkdirSync(folder, { recursive: true, mode: 0o700 });
        fd ??= openSync(path, "a", 0o600);
        const [now, size] = [Date.now(), fstatSync(fd).size];
        writeFileSync(fd, chunk);
        if (now - datedAt < DATED_EVERY_MS) return;
        datedAt = now;
        appendFileSync(timesOf(path), `${now} ${size}\n`, { mode: 0o600 });
      } catch {
        // A full disk should not end a week of training.
      }
    },
    async close() {
      if (isOpen && fd !== undefined) closeSync(fd);
      isOpen = false;
    },
  };
}

function sizeAt(path: string, time: number | undefined): number {
  const times = time !== undefined && existsSync(timesOf(path)) ? readFileSync(timesOf(path), "utf8") : "";
  for (const [, datedAt, size] of times.matchAll(/^(\d+) (\d+)\n/gm)) {
    if (Number(datedAt) > Number(time)) return Number(size);
  }
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

function readFrom(path: string, offset: number, end: number): Uint8Array {
  const fd = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(READ_BYTES, end - offset)));
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, offset));
  } finally {
    closeSync(fd);
  }
}

/** With `asOf`, each file reads as it was at that time, to within a second. */
export function outputFiles(home: string, asOf?: number): OutputFiles {
  const folder = join(home, "output");
  const pathOf = (task: string, term: number): string => join(folder, `${task}.${term}.log`);
  const pastSizes = new Map<string, number>();
  function sizeOf(path: string): number {
    const size = pastSizes.get(path) ?? sizeAt(path, asOf);
    if (asOf !== undefined) pastSizes.set(path, size);
    return size;
  }
  return {
    open: (task, term) => appendTo(folder, pathOf(task, term)),
    read(task, term, offset) {
      const path = pathOf(task, term);
      return existsSync(path) ? readFrom(path, offset, sizeOf(path)) : undefined;
    },
    remove(task, term) {
      for (const path of [pathOf(task, term), timesOf(pathOf(task, term))]) rmSync(path, { force: true });
    },
    size: (task, term) => sizeOf(pathOf(task, term)),
  };
}
