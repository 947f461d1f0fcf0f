import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type ProcessRef, TenureError } from "@tenure/contracts";
import type { Guard, JobExit, JobSpec } from "../machine.ts";
import { MARKER_PREFIX, markerOf, newOccupantId } from "./marks.ts";
import { hasTerminal, openStreams } from "./output.ts";
import { guardScript, launchScript, watchdogScript } from "./scripts.ts";
import { type ProcessTable, sendSignal } from "./table.ts";

/** Far less than it takes for a pid to come round again. */
const GROUP_TRUST_MS = 1000;

export interface OwnGuard extends Guard {
  /** Whether the job's group number is certain not to have been reused. */
  ownsGroup(): boolean;
  /** Lets the watchdog go, once the job's processes are gone. */
  dismiss(): void;
}

const ignore = (): void => {};

/** Tenure's own shells stay members of every job that this process is part of, and take nothing else from it. */
export const helperEnv = (): NodeJS.ProcessEnv => ({
  PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}`,
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith(MARKER_PREFIX))),
});

async function spawnGuard(spec: JobSpec, script: string, id: string, detached: boolean): Promise<ChildProcess> {
  if (!existsSync(spec.cwd)) throw new TenureError("input", `The job's folder ${spec.cwd} does not exist.`);
  const streams = await openStreams(spec.output);
  try {
    const env = { ...helperEnv(), PWD: process.env.PWD, ...markerOf(id) };
    const child = spawn("/bin/sh", ["-c", script], { cwd: spec.cwd, env, detached, stdio: [...streams.stdio, "pipe"] });
    await once(child, "spawn");
    return child;
  } finally {
    streams.close();
  }
}

/** It has a session of its own, so that nothing aimed at the caller's group or terminal reaches it. */
async function spawnWatchdog(table: ProcessTable, id: string, job: number): Promise<ChildProcess> {
  const watchdog = spawn("/bin/sh", ["-c", watchdogScript(table.kind), "tenure-watchdog", id, String(job)], {
    cwd: "/",
    env: helperEnv(),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(watchdog, "spawn");
  (watchdog.stdin as Socket).on("error", ignore).unref();
  watchdog.unref();
  return watchdog;
}

async function exitOf(child: ChildProcess): Promise<JobExit> {
  const [code, signal] = await once(child, "exit");
  // One full turn of the event loop delivers the output that was still in the pipe.
  await nextTurn();
  await nextTurn();
  return signal ? { kind: "signalled", signal } : { kind: "exited", code };
}

export async function startGuard(table: ProcessTable, self: ProcessRef, spec: JobSpec): Promise<OwnGuard> {
  const id = newOccupantId((table.detailsOf(self.pid)?.stamps.length ?? 0) > 0);
  // On a terminal the job stays in the caller's group, which is what the shell's job control acts on.
  const ownGroup = spec.output !== "inherit" || !hasTerminal();
  const child = await spawnGuard(spec, guardScript(id, table.kind === "proc"), id, ownGroup);
  const pid = child.pid as number;
  const job = ownGroup ? -pid : pid;
  const exit = exitOf(child);
  const gate = (child.stdio[3] as Socket).on("error", ignore);
  const ready = new Promise((resolve) => gate.once("data", resolve).once("close", resolve));
  const started = table.entryOf(pid)?.started ?? self.started;
  let exitedAt = Number.POSITIVE_INFINITY;
  child.once("exit", () => {
    exitedAt = performance.now();
  });

  const watchdog = await spawnWatchdog(table, id, job).catch((thrown: unknown) => {
    gate.destroy();
    throw thrown;
  });
  child.once("exit", () => watchdog.stdin?.write("exited\n"));
  // Without its watchdog the job could outlive this process unnoticed.
  watchdog.once("exit", () => child.kill("SIGKILL"));
  await ready;
  const stamped = table.detailsOf(pid)?.stamps.includes(id) === true;

  return {
    occupant: { kind: "guard", id, process: { ...self, pid, started }, stamped, ...(ownGroup && { group: pid }) },
    open: (command, env) => {
      // The shell has already set PWD to the job's folder.
      gate.end(launchScript(command, { ...process.env, PWD: undefined, ...env, ...markerOf(id) }));
    },
    exit,
    signal: (signal) => {
      // A user signal is a message to one program, and would kill its unsuspecting children.
      if (exitedAt === Number.POSITIVE_INFINITY) sendSignal(signal.startsWith("SIGUSR") ? pid : job, signal);
    },
    ownsGroup: () => performance.now() - exitedAt < GROUP_TRUST_MS,
    dismiss: () => watchdog.stdin?.end("dismissed\n"),
  };
}
