import { execFile } from "node:child_process";
import { closeSync, constants, fchownSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { promisify } from "node:util";
import type { JobSpec, OnChunk } from "../machine.ts";
import { launch } from "./launch.ts";

export interface JobStreams {
  /** By the job's descriptor numbers. */
  readonly stdio: readonly ("ignore" | number)[];
  /** Closes the caller's copies, once the guard has its own. */
  close(): void;
  /** Delivers what the job left in its pipe, however slow the reader is. */
  flush?(): Promise<void>;
}

/** Reads at the pace of `onChunk`, so that a slow reader holds up the job and fills no memory. Gives the flush. */
function pump(pipe: Socket, onChunk: OnChunk): () => Promise<void> {
  let isFlushing = false;
  const resume = (): void => void pipe.resume();
  pipe.on("data", (chunk) => {
    const taken = onChunk(chunk);
    if (isFlushing || !(taken instanceof Promise)) return;
    pipe.pause();
    taken.then(resume, resume);
  });
  return async () => {
    isFlushing = true;
    resume();
    // One full turn of the event loop delivers it.
    await nextTurn();
    await nextTurn();
    isFlushing = false;
  };
}

const writingTo = (fd: number): JobStreams => ({ stdio: ["ignore", fd, fd], close: () => closeSync(fd) });

type Pipe = readonly [reader: number, writer: number];

/** Node's own pipes are sockets, on which a script's `echo >/dev/stderr` fails. These are real ones. */
async function makePipes(count: number): Promise<Pipe[]> {
  const folder = mkdtempSync(join(tmpdir(), "tenure-"));
  try {
    const paths = Array.from({ length: count }, (_, index) => join(folder, `output${index}`));
    await promisify(execFile)("/bin/sh", ["-c", 'command -p mkfifo "$@"', "sh", ...paths]);
    return paths.map((path) => [openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), openSync(path, "w")]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Making pipes takes a process, so whoever keeps asking gets several at a time. */
const MOST_AT_ONCE = 16;
const unused: Pipe[] = [];
let batches = 0;
let refilling: Promise<unknown> | undefined;

async function takePipe(): Promise<Pipe> {
  for (;;) {
    const pipe = unused.pop();
    if (pipe) return pipe;
    refilling ??= makePipes(Math.min(2 ** batches++, MOST_AT_ONCE))
      .then((pipes) => unused.push(...pipes))
      .finally(() => {
        refilling = undefined;
      });
    await refilling;
  }
}

async function openPipe(onChunk: OnChunk, account: JobSpec["account"]): Promise<JobStreams> {
  const [reader, writer] = await takePipe();
  if (account) fchownSync(writer, account.uid, account.gid);
  return { ...writingTo(writer), flush: pump(new Socket({ fd: reader, writable: false }).unref(), onChunk) };
}

export async function openStreams({ output, account }: JobSpec): Promise<JobStreams> {
  if (output === "inherit") {
    // First use of a stream makes its pipe non-blocking, for the job too. Spawning undoes that, so use them first.
    const stdio: ("ignore" | number)[] = [0, process.stdout.fd ?? 1, process.stderr.fd ?? 2];
    for (const fd of launch().descriptors) stdio[fd] = fd;
    return { stdio, close: () => {} };
  }
  return "file" in output ? writingTo(openSync(output.file, "a", 0o600)) : openPipe(output.onChunk, account);
}

export function hasTerminal(): boolean {
  try {
    closeSync(openSync("/dev/tty", constants.O_RDONLY | constants.O_NONBLOCK));
    return true;
  } catch {
    return false;
  }
}
