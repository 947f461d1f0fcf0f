import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Shell } from "@tenure/contracts";
import type { OnChunk } from "../machine.ts";
import { CappedOutput, TAIL_BYTES } from "./cap.ts";

const READ_BYTES = 256 * 1024;
const DATED_EVERY_MS = 1000;
const KEPT_FREE_BYTES = 256 * 1024 * 1024;
/** Held while a job runs and given up as it ends, so that its last output and its result fit on a disk that it has filled. */
const RESERVE_BYTES = TAIL_BYTES + 256 * 1024;

/** Takes a job's output as it comes. It is fit to be a `Job`'s `output`. */
export interface Output {
  readonly onChunk: OnChunk;
  /** Resolves once everything has been passed on. It never rejects: lost output does not fail a job. */
  close(): Promise<void>;
}

/** The bytes of a file that one attempt wrote. A file of an earlier release is one part, with no `attempt`. */
interface Part {
  readonly attempt: string | undefined;
  readonly start: number;
  readonly end: number;
}

/** The output of the jobs that one user ran on this machine, kept for each of a task's owners in turn. */
export interface OutputFiles {
  open(task: string, term: number, attempt: string): Output;
  has(task: string, term: number): boolean;
  partsOf(task: string, term: number): Part[];
  /** Some of the bytes from `offset` up to `end`, or `undefined` if there is no such file. */
  read(task: string, term: number, offset: number, end: number): Uint8Array | undefined;
  remove(task: string, term: number): void;
  /** Keeps the shell that detached a task, where no reader of the store can see it. The first one stays. */
  keepShell(task: string, shell: Shell): void;
  shellOf(task: string): Shell | undefined;
}

/** Beside each file, lines of `TIME SIZE` say how long it was before what came at that time. */
const timesOf = (path: string): string => `${path}.times`;

/** Likewise, lines of `ATTEMPT SIZE` say where each attempt's output starts. */
const attemptsOf = (path: string): string => `${path}.attempts`;

const reserveOf = (path: string): string => `${path}.reserve`;

/** A full disk should not end a week of training. */
function unlessFull(write: () => void): void {
  try {
    write();
  } catch {}
}

/** How many more bytes of output the disk can take. The rest is for the store, and for the jobs' own files. */
function roomIn(folder: string): number {
  const { bavail, blocks, bsize } = statfsSync(folder);
  return blocks === 0 ? Number.POSITIVE_INFINITY : bavail * bsize - Math.min(KEPT_FREE_BYTES, (blocks * bsize) / 4);
}

function appendTo(folder: string, path: string, attempt: string): Output {
  let fd: number | undefined;
  let isOpen = true;
  let datedAt = 0;
  function append(bytes: Uint8Array): void {
    fd ??= openSync(path, "a", 0o600);
    const [now, size] = [Date.now(), fstatSync(fd).size];
    if (datedAt === 0) appendFileSync(attemptsOf(path), `${attempt} ${size}\n`, { mode: 0o600 });
    writeFileSync(fd, bytes);
    if (now - datedAt < DATED_EVERY_MS) return;
    datedAt = now;
    appendFileSync(timesOf(path), `${now} ${size}\n`, { mode: 0o600 });
  }
  const capped = new CappedOutput(append, () => roomIn(folder));
  unlessFull(() => mkdirSync(folder, { recursive: true, mode: 0o700 }));
  // A job whose guard is ready starts first.
  const reserving = setImmediate(() =>
    unlessFull(() => writeFileSync(reserveOf(path), randomBytes(RESERVE_BYTES), { mode: 0o600 })),
  );
  return {
    onChunk: (chunk) => isOpen && unlessFull(() => capped.write(chunk)),
    async close() {
      if (!isOpen) return;
      isOpen = false;
      clearImmediate(reserving);
      unlessFull(() => rmSync(reserveOf(path), { force: true }));
      capped.end();
      unlessFull(() => fd !== undefined && closeSync(fd));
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

function partsIn(path: string, size: number): Part[] {
  const lines = existsSync(attemptsOf(path)) ? readFileSync(attemptsOf(path), "utf8") : "";
  const marks = [...lines.matchAll(/^(\S+) (\d+)\n/gm)].map(([, attempt, start]) => ({
    attempt,
    start: Number(start),
  }));
  return [{ attempt: undefined, start: 0 }, ...marks]
    .map((mark, index) => ({ ...mark, end: Math.min(marks[index]?.start ?? size, size) }))
    .filter(({ start, end }) => start < end);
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
  const shellPath = (task: string): string => join(folder, `${task}.shell`);
  const pastSizes = new Map<string, number>();
  function sizeOf(path: string): number {
    const size = pastSizes.get(path) ?? sizeAt(path, asOf);
    if (asOf !== undefined) pastSizes.set(path, size);
    return size;
  }
  return {
    open: (task, term, attempt) => appendTo(folder, pathOf(task, term), attempt),
    has: (task, term) => existsSync(pathOf(task, term)),
    partsOf: (task, term) => partsIn(pathOf(task, term), sizeOf(pathOf(task, term))),
    read(task, term, offset, end) {
      const path = pathOf(task, term);
      return existsSync(path) ? readFrom(path, offset, end) : undefined;
    },
    remove(task, term) {
      const path = pathOf(task, term);
      for (const each of [path, timesOf(path), attemptsOf(path), reserveOf(path), shellPath(task)])
        rmSync(each, { force: true });
    },
    keepShell(task, shell) {
      if (existsSync(shellPath(task))) return;
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(`${shellPath(task)}.new`, JSON.stringify(shell), { mode: 0o600, flush: true });
      renameSync(`${shellPath(task)}.new`, shellPath(task));
    },
    shellOf: (task) => (existsSync(shellPath(task)) ? JSON.parse(readFileSync(shellPath(task), "utf8")) : undefined),
  };
}
