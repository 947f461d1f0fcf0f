import { execFile } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { JobSpec } from "../machine.ts";

interface JobStreams {
  readonly stdio: readonly ("ignore" | number)[];
  /** Closes the caller's copies, once the guard has its own. */
  close(): void;
}

/** Node's own pipes are sockets, on which a script's `echo >/dev/stderr` fails. This is a real one. */
async function openPipe(onChunk: (chunk: Uint8Array) => void): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "tenure-"));
  try {
    const path = join(folder, "output");
    await promisify(execFile)("/bin/sh", ["-c", 'command -p mkfifo "$0"', path]);
    const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, "w");
    new Socket({ fd: reader, writable: false }).on("data", onChunk).unref();
    return writer;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function openStreams(output: JobSpec["output"]): Promise<JobStreams> {
  if (output === "inherit") {
    // First use of a stream makes its pipe non-blocking, for the job too. Spawning undoes that, so use them first.
    return { stdio: [0, process.stdout.fd ?? 1, process.stderr.fd ?? 2], close: () => {} };
  }
  const fd = "file" in output ? openSync(output.file, "a", 0o600) : await openPipe(output.onChunk);
  return { stdio: ["ignore", fd, fd], close: () => closeSync(fd) };
}

export function hasTerminal(): boolean {
  try {
    closeSync(openSync("/dev/tty", constants.O_RDONLY | constants.O_NONBLOCK));
    return true;
  } catch {
    return false;
  }
}
