import * as t from "io-ts";
import { Amount, Count, Id, PositiveCount, Strings, struct } from "./codecs.ts";

/** One process, told apart from any other that has had or will have its pid. */
export const ProcessRef = struct(
  {
    host: Id,
    boot: t.string,
    pidNamespace: t.string,
    uid: Count,
    user: t.string,
    pid: PositiveCount,
    /** Opaque, and unmoved by clock jumps. On Linux, clock ticks since boot. */
    started: t.string,
  },
  {
    /** The highest store level that its release reads. Without it, 1. */
    reads: PositiveCount,
  },
);
export type ProcessRef = t.TypeOf<typeof ProcessRef>;

export const processKey = ({ host, boot, pidNamespace, pid, started }: ProcessRef): string =>
  `${host}/${boot}/${pidNamespace}/${pid}/${started}`;

export const sameProcess = (a: ProcessRef, b: ProcessRef): boolean =>
  a.pid === b.pid &&
  a.started === b.started &&
  a.pidNamespace === b.pidNamespace &&
  a.boot === b.boot &&
  a.host === b.host;

export const describeProcess = ({ pid, user, host }: ProcessRef): string => `pid ${pid} of ${user} on ${host}`;

/** By these a container is known to hold a job's units. `gpus` has every name of each GPU. */
export const Grant = t.type({ claim: Id, gpus: Strings });
export type Grant = t.TypeOf<typeof Grant>;

/** The set of processes that works under a claim. */
export const Occupant = t.union([
  /**
   * A job behind a guard: whatever is in its process group or cgroup, or has `id` in its environment or,
   * if `stamped`, as its limit on file locks. Whoever ends it gives it `graceMs` after SIGTERM.
   */
  struct(
    { kind: t.literal("guard"), id: Id, process: ProcessRef },
    { group: PositiveCount, cgroup: t.string, stamped: t.boolean, graceMs: Amount, grant: Grant },
  ),
  /** A program that claimed through the SDK. It is never signalled. */
  t.type({ kind: t.literal("caller"), id: Id, process: ProcessRef }),
]);
export type Occupant = t.TypeOf<typeof Occupant>;

export const Survivor = t.type({ pid: PositiveCount, user: t.string, name: t.string });
export type Survivor = t.TypeOf<typeof Survivor>;
