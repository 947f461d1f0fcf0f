import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readdirSync, unlinkSync } from "node:fs";
import type { Socket } from "node:net";
import { basename, dirname, join } from "node:path";
import { type ProcessRef, processKey } from "@tenure/contracts";
import { helperEnv } from "./processes/marks.ts";

/** A death writes nothing to the log. This keeps evidence of its time on the host, for whoever finds the process gone. */
export interface Liveness {
  /** Keeps evidence that this process is alive, until `close`. A second call does nothing. */
  start(): void;
  /** The times, by this host's clock, between which a process that is gone died. */
  deathOf(process: ProcessRef): { readonly lastSeen: number; readonly goneBy: number } | undefined;
  /** Deletes the evidence of this process and of those long gone, unless they are among the `holders` of claims. */
  close(holders: readonly ProcessRef[]): void;
}

/** One round of the script, and as much again for a busy machine. */
const LONGEST_ROUND_MS = 2000;

/** File times come from a coarse clock, and a round can end just after the death. */
const EARLIEST_MS = 20;

const LONG_GONE_MS = 60_000;

/**
 * Touches the file each second until its stdin closes. A shell does that, so that a process which is stopped, or whose
 * event loop is blocked, still counts as alive.
 */
const SCRIPT = `
trap '' HUP INT QUIT TERM
while kill -s 0 $$ && touch -c "$1"; do sleep 1; done &
read -r _
kill -s KILL -- -$$`;

function attempt<A>(act: () => A): A | undefined {
  try {
    return act();
  } catch {
    // Without the evidence the bounds are wider, and nothing else changes.
    return undefined;
  }
}

/** One empty file for each process, whose path starts with `prefix`. Its modification time is the evidence. */
export function livenessIn(prefix: string, self: ProcessRef): Liveness {
  const pathOf = (process: ProcessRef): string =>
    prefix + createHash("sha256").update(processKey(process)).digest("hex").slice(0, 24);
  let pipe: Socket | undefined;

  function keep(): Socket {
    closeSync(openSync(pathOf(self), "wx", 0o644));
    const shell = spawn("/bin/sh", ["-c", SCRIPT, "tenure-alive", pathOf(self)], {
      cwd: "/",
      env: helperEnv(),
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    // A file that is no longer touched would date the death too early.
    const withdraw = (): void => attempt(() => unlinkSync(pathOf(self)));
    shell.on("error", withdraw).on("exit", withdraw).unref();
    return (shell.stdin as Socket).on("error", withdraw).unref();
  }

  return {
    start() {
      pipe ??= attempt(keep);
    },
    deathOf(process) {
      const file = attempt(() => lstatSync(pathOf(process)));
      if (!file?.isFile() || file.uid !== process.uid) return undefined;
      const touchedAt = Math.floor(file.mtimeMs);
      return { lastSeen: touchedAt - EARLIEST_MS, goneBy: touchedAt + LONGEST_ROUND_MS };
    },
    close(holders) {
      const needed = new Set(holders.map(pathOf));
      const isSpent = (path: string): boolean =>
        path === pathOf(self) || Date.now() - lstatSync(path).mtimeMs > LONG_GONE_MS;
      for (const name of attempt(() => readdirSync(dirname(prefix))) ?? []) {
        const path = join(dirname(prefix), name);
        if (name.startsWith(basename(prefix)) && !needed.has(path)) attempt(() => isSpent(path) && unlinkSync(path));
      }
      if (!needed.has(pathOf(self))) pipe?.destroy();
    },
  };
}
