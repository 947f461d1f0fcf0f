import type { Variables } from "@tenure/claims";
import type { Clock, Environment, Moment, Shell } from "@tenure/contracts";
import type { GpuProbe, Liveness, Machine, UnitLocks } from "@tenure/host";
import type { LogReader, View } from "@tenure/log";
import type { SecretsContext } from "./secrets.ts";

export interface GpuAccess {
  readonly probe: GpuProbe;
  /** How often held GPUs are looked at. */
  readonly pollMs: number;
  /** Jobs get UUIDs even where indices would be safe. */
  readonly byUuid: boolean;
  /** The caller's variables, of which CUDA_VISIBLE_DEVICES may confine it. */
  readonly env: Variables;
}

export interface LockAccess extends UnitLocks {
  /** How the locks name this store: the same for every user, and by every path. */
  readonly store: string;
}

/** The views of runs that a process keeps between queries. */
export interface KeptRuns {
  viewOf(context: ReadContext, id: string, at?: Moment): Promise<View>;
}

/** What a query can reach. It cannot append. */
export interface ReadContext extends SecretsContext {
  readonly log: LogReader;
  /** Hosts, islands and unfinished tasks, as last read. */
  readonly state: View;
  /** The state was read after the question was asked, as it is for a command that asks only one. */
  readonly isJustRead?: boolean;
  readonly clock: Clock;
  readonly machine: Machine;
  /** Without it, GPU islands are taken as the log has them, like declared ones. */
  readonly gpus?: GpuAccess | undefined;
  /** Without it, the time of a death is known only as far as the log shows. */
  readonly liveness?: Liveness | undefined;
  /** That of the task being driven, if its jobs are not to have this process's own. */
  readonly shell?: Shell | undefined;
  /** Without them, only the log keeps claims apart. */
  readonly locks?: LockAccess | undefined;
  /** Without them, each query reads a run from its snapshot. */
  readonly runViews?: KeptRuns | undefined;
}

/** Where a process found its store and its settings. */
export interface Opened {
  readonly home: string;
  readonly env: Environment;
  /** The store as it was named. A URL may hold a password: `log.store.location` is the one to print. */
  readonly location: string;
  /** Whether the store's founding key was checked against one that was known before. */
  readonly isPinned: boolean;
}
