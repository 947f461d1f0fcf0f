import { closeSync, existsSync, mkdirSync, openSync, readSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const READ_BYTES = 256 * 1024;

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

function appendTo(folder: string, path: string): Output {
  let fd: number | undefined;
  let isOpen = true;
  return {
    onChunk(chunk) {
      if (!isOpen) return;
      try {
        if (fd === undefined) mkdirSync(folder, { recursive: true, mode: 0o700 });
        fd ??= openSync(path, "a", 0o600);
        writeFileSync(fd, chunk);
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

function readFrom(path: string, offset: number): Uint8Array {
  const fd = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(READ_BYTES);
    return bytes.subarray(0, readSync(fd, bytes, 0, READ_BYTES, offset));
  } finally {
    closeSync(fd);
  }
}

export function outputFiles(home: string): OutputFiles {
  const folder = join(home, "output");
  const pathOf = (task: string, term: number): string => join(folder, `${task}.${term}.log`);
  return {
    open: (task, term) => appendTo(folder, pathOf(task, term)),
    read: (task, term, offset) => (existsSync(pathOf(task, term)) ? readFrom(pathOf(task, term), offset) : undefined),
    remove: (task, term) => rmSync(pathOf(task, term), { force: true }),
    size: (task, term) => statSync(pathOf(task, term), { throwIfNoEntry: false })?.size ?? 0,
  };
}
