import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:os";
import type { Duplex, Readable, Writable } from "node:stream";
import type { Environment, Redactor } from "./secrets.ts";

/**
 * Runs a program in a process group of its own, and empties the group when the program ends. When descriptor 3
 * closes first, because we stop the program or because we died, it also kills whatever left the group but still has
 * the marker in its environment. Every signal comes from inside the group, so none can hit a recycled group id.
 */
const SUPERVISOR = `
marker=$1; shift
trap : TERM
{
  trap '' TERM
  read -r _ <&3
  kill -STOP $$
  kill -KILL $(grep -lszx "TENURE_CHILD=$marker" /proc/[0-9]*/environ | cut -d/ -f3) 0
} >/dev/null 2>&1 &
(export TENURE_CHILD="$marker"; exec "$@" 3<&-)
code=$?
{ kill -KILL $!; wait $!; } 2>/dev/null
echo $code >&3
kill -KILL 0`;

/** A daemon that the program left behind may hold its output open for ever. */
const DRAIN_MS = 1000;

const KEPT_STDERR = 16 * 1024;

export interface ChildSpec {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
}

export interface ChildExit {
  /** As a shell reports it: 127 for a missing program, and 128 + n after signal n. */
  readonly code: number;
  /** The end of it. */
  readonly stderr: string;
}

export interface Child {
  readonly stdin: Writable;
  /** Both yield text. */
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves once the output is read and the process group is empty. */
  readonly exit: Promise<ChildExit>;
  kill(): void;
}

export const KILLED = 137;

/** Rejects if the folder is missing, or the system has no room for another process. */
export async function startChild({ command, cwd, env }: ChildSpec): Promise<Child> {
  const supervisor = spawn("/bin/sh", ["-c", SUPERVISOR, "tenure", randomUUID(), ...command], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  await once(supervisor, "spawn").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? new Error(`the folder ${cwd} does not exist`) : error;
  });
  const { stdin, stdout, stderr } = supervisor;
  const control = supervisor.stdio[3] as Duplex;
  let [reported, log] = ["", ""];
  control.setEncoding("utf8").on("data", (text: string) => {
    reported += text;
  });
  stderr.setEncoding("utf8").on("data", (text: string) => {
    log = (log + text).slice(-KEPT_STDERR);
  });
  // A program need not read its input, and one that has ended needs no killing.
  for (const pipe of [stdin, control]) pipe.on("error", () => {});
  supervisor.once("exit", () => {
    // In case the supervisor alone was killed.
    control.end();
    const drained = setTimeout(() => setImmediate(() => [stdout, stderr].map((pipe) => pipe.destroy())), DRAIN_MS);
    supervisor.once("close", () => clearTimeout(drained));
  });
  return {
    stdin,
    stdout: stdout.setEncoding("utf8"),
    stderr,
    exit: once(supervisor, "close").then(() => ({ code: reported === "" ? KILLED : Number(reported), stderr: log })),
    kill: () => void control.end(),
  };
}

const QUOTED_STDERR = 1500;

/** "exited with code 1: …", with the last of what the program wrote to stderr. */
export function describeExit({ code, stderr }: ChildExit, redact: Redactor): string {
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0];
  const ending = signal === undefined ? `exited with code ${code}` : `was ended by ${signal}`;
  const lastWords = redact.text(stderr).trim().slice(-QUOTED_STDERR);
  return lastWords === "" ? `${ending}.` : `${ending}: ${lastWords}`;
}
