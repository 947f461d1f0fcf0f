import { existsSync, lstatSync, mkdirSync, rmdirSync } from "node:fs";
import type { GuardOccupant } from "./members.ts";

/*
 * A job's wrapper, its watchdog and any number of reapers may all be ending it at once. Only one may send SIGTERM:
 * a second would interrupt the job while it saves its work. The one that creates this empty folder sends it.
 */

export const NOTICE_PREFIX = "/tmp/tenure-stopping-";

/** Whether it falls to the caller to send SIGTERM. When in doubt, it does. */
export function isFirstToGiveNotice({ id, process: { uid } }: GuardOccupant): boolean {
  try {
    mkdirSync(NOTICE_PREFIX + id);
    return true;
  } catch {
    const owner = lstatSync(NOTICE_PREFIX + id, { throwIfNoEntry: false })?.uid;
    return owner !== uid && owner !== 0;
  }
}

export function withdrawNotice({ id }: GuardOccupant): void {
  try {
    if (existsSync(NOTICE_PREFIX + id)) rmdirSync(NOTICE_PREFIX + id);
  } catch {
    // Another process has removed it, or will.
  }
}
