import { randomInt } from "node:crypto";
import type { ProcessRef } from "@tenure/contracts";

/*
 * A job's processes inherit their occupant's id in two places. One is an environment variable. The other, the
 * stamp, is the limit on file locks, which Linux keeps but does not enforce. Unlike the environment, a stamp
 * outlasts `env -i` and a rewritten process title, stays readable during exec and exit, and is visible to all users.
 */

export const MARKER_PREFIX = "TENURE_OCCUPANT_";

const MARKER = new RegExp(`(?<=^|[\\0 ])${MARKER_PREFIX}(\\d+)=1(?=[\\0 ]|$)`, "g");

export const markerOf = (id: string): Record<string, string> => ({ [`${MARKER_PREFIX}${id}`]: "1" });

/** Tenure's own shells stay members of every job that this process is part of, and take nothing else from it. */
export const helperEnv = (): NodeJS.ProcessEnv => ({
  PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}`,
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith(MARKER_PREFIX))),
});

/** Marks the watchdogs of a process. No occupant's id starts with 0. */
export const watchdogIdOf = ({ pid, started }: ProcessRef): string => `0${pid}0${started.replace(/\D/g, "")}`;

export const markersIn = (environment: string): string[] =>
  Array.from(environment.matchAll(MARKER), ([, id = ""]) => id);

/** An outermost guard takes the hard limit. One nested in it takes the soft limit, so its id must be smaller. */
export function newOccupantId(nested: boolean): string {
  const digits = (count: number): string => String(randomInt(10 ** count)).padStart(count, "0");
  return `${nested ? 1 : 2}${digits(9)}${digits(8)}`;
}

export const isNestedId = (id: string): boolean => id.startsWith("1");

/** The ids in the text of /proc/PID/limits. */
export const stampsIn = (limits: string): string[] => [
  ...new Set(/^Max file locks.*/m.exec(limits)?.[0].match(/\b[12]\d{17}\b/g)),
];
