import { textIn } from "../cgroups/hierarchies.ts";

/** Linux gives out pids in a circle. This is where it had got to at one moment. */
export interface PidCounter {
  readonly last: number;
  /** Since the boot, in every namespace. */
  readonly forks: number;
}

/** Undefined on a kernel that does not say. */
export function readPidCounter(): PidCounter | undefined {
  const last = Number(textIn("/proc/sys/kernel/ns_last_pid"));
  const forks = Number(/^processes (\d+)/m.exec(textIn("/proc/stat"))?.[1]);
  return last > 0 && forks > 0 ? { last, forks } : undefined;
}

/** So many forks cannot take the counter all the way round, although it also steps over the pids that are in use. */
export function forksWithinOneLap(): number {
  const tasks = Number(/\/(\d+)/.exec(textIn("/proc/loadavg"))?.[1]);
  // A task may keep three numbers in use: its own, its group's and its session's.
  return (Number(textIn("/proc/sys/kernel/pid_max")) - 3 * tasks) / 2 || 0;
}

/** Whether a pid may have been given out between two moments. */
export function mayBeNew(pid: number, from: PidCounter, to: PidCounter, mostForks: number): boolean {
  if (to.forks - from.forks >= mostForks) return true;
  return from.last <= to.last ? pid > from.last && pid <= to.last : pid > from.last || pid <= to.last;
}
