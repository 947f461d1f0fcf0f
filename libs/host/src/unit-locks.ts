import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { messageOf, type Occupant, TenureError, UnitLock } from "@tenure/contracts";
import type { Machine } from "./machine.ts";

/*
 * Each lock is a file of its own, which never changes, in a folder where every user may write and only a file's owner
 * may delete it. The file is not the lock: it names processes, and counts while one of them lives. So a lock outlasts
 * its wrapper and its store, and ends with its job or at a reboot, whether or not anyone clears the file away.
 *
 * A claimant adds its lock first, and then lists the others. Of two that race, at least one sees the other.
 */

/** The locks of every store and user on this machine. */
export interface UnitLocks {
  add(lock: UnitLock): void;
  /** Those that hold now, less those that `isKnown` passes. It clears away the ones that have ended. */
  held(isKnown?: (lock: UnitLock) => boolean): Promise<UnitLock[]>;
  /** Removes a claim's locks, or only those of one kind of occupant, as far as this user may. */
  remove(claim: string, kind?: Occupant["kind"]): void;
}

/** systemd may empty a user's part of /dev/shm at logout, but the systems that do so open /run/lock to all. */
const FOLDERS = process.platform === "linux" ? ["/run/lock", "/dev/shm"] : ["/tmp"];
const PREFIX = "tenure-lock.";
const STICKY_AND_OPEN = 0o1007;
const MAX_BYTES = 4_000_000;

const isCommon = (folder: string): boolean =>
  ((statSync(folder, { throwIfNoEntry: false })?.mode ?? 0) & STICKY_AND_OPEN) === STICKY_AND_OPEN;

function discard(path: string): void {
  try {
    unlinkSync(path);
  } catch {
    // It is another user's, or gone already.
  }
}

function write(path: string, lock: UnitLock): void {
  const file = openSync(path, "wx");
  try {
    fchmodSync(file, 0o644);
    writeFileSync(file, JSON.stringify(lock));
  } finally {
    closeSync(file);
  }
}

/** Errors that show a file to be gone, or no lock. Any other, such as a lack of descriptors, shows nothing. */
const NO_LOCK = new Set(["ENOENT", "EACCES", "ELOOP", "ENXIO"]);

/** Undefined for a file that is not a lock, or not its owner's, or not whole yet: its writer has still to list. */
function read(path: string): UnitLock | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    const lock: unknown = stats.isFile() && stats.size <= MAX_BYTES && JSON.parse(readFileSync(file, "utf8"));
    return UnitLock.is(lock) && [0, lock.occupant.process.uid].includes(stats.uid) ? lock : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || NO_LOCK.has((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw new TenureError("failed", `Could not read the lock ${path}: ${messageOf(error)}`);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** What cannot be seen is not gone. */
async function holds(machine: Machine, { occupant, untilUptimeMs }: UnitLock): Promise<boolean> {
  // Another store may know this machine by another name.
  const process = { ...occupant.process, host: machine.self.host };
  if (untilUptimeMs !== undefined) return process.boot === machine.self.boot && machine.uptimeMs() < untilUptimeMs;
  return machine.presenceOf(process) !== "gone" || (await machine.look({ ...occupant, process })).kind !== "gone";
}

export function unitLocks(machine: Machine, candidates: readonly string[] = FOLDERS): UnitLocks {
  const folders = candidates.filter(isCommon);
  /** By path. */
  const known = new Map<string, UnitLock | "ended">();

  function list(): Set<string> {
    const names = (folder: string): string[] => readdirSync(folder).filter((name) => name.startsWith(PREFIX));
    const paths = new Set(folders.flatMap((folder) => names(folder).map((name) => join(folder, name))));
    for (const path of known.keys()) if (!paths.has(path)) known.delete(path);
    for (const path of paths) {
      const lock = known.has(path) ? undefined : read(path);
      if (lock) known.set(path, lock);
    }
    return paths;
  }

  return {
    add(lock) {
      let problem = `every user must be able to write to ${candidates.join(" or ")}, with the sticky bit set`;
      for (const path of folders.map((folder) => join(folder, PREFIX + randomUUID()))) {
        try {
          write(path, lock);
          known.set(path, lock);
          return;
        } catch (error) {
          discard(path);
          problem = messageOf(error);
        }
      }
      throw new TenureError("failed", `Could not lock the units on this machine: ${problem}.`);
    },
    async held(isKnown = () => false) {
      for (;;) {
        list();
        const held: UnitLock[] = [];
        let hasEnded = false;
        for (const [path, lock] of [...known]) {
          if (lock === "ended" || isKnown(lock)) continue;
          if (await holds(machine, lock)) held.push(lock);
          else {
            hasEnded = true;
            known.set(path, "ended");
            discard(path);
          }
        }
        // A holder that died after the listing may have left a job, under a lock that the listing missed.
        if (!hasEnded) return held;
      }
    },
    remove(claim, kind) {
      const isMeant = (lock: UnitLock | "ended"): boolean =>
        lock !== "ended" && lock.claim === claim && (!kind || lock.occupant.kind === kind);
      // A claim's other locks, if it has any, name jobs that have ended. The next listing clears them away.
      if (![...known.values()].some(isMeant)) list();
      for (const [path, lock] of known) {
        if (!isMeant(lock)) continue;
        discard(path);
        known.delete(path);
      }
    },
  };
}
