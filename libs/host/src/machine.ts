import type { Confinement, FolderIdentity, HostShare, Occupant, ProcessRef, Shell, Survivor } from "@tenure/contracts";
import type { Account } from "./accounts.ts";

/** `unseen`: it is on another host or in another pid namespace, or /proc hides it. */
export type Presence = "alive" | "stopped" | "gone" | "unseen";

/** What a look for an occupant's processes found. What cannot be seen is not gone. */
export type Sighting =
  | { readonly kind: "gone" }
  | { readonly kind: "alive"; readonly survivors: readonly Survivor[] }
  | { readonly kind: "unseen"; readonly why: string };

/** Takes a piece of a job's output. While a promise that it returns is pending, the job's output is held up. */
export type OnChunk = (chunk: Uint8Array) => unknown;

export interface JobSpec {
  readonly cwd: string;
  /** `inherit` shares the caller's terminal, stdin and other descriptors. The others give the job an empty stdin. */
  readonly output: "inherit" | { readonly file: string } | { readonly onChunk: OnChunk };
  /** From SIGTERM to SIGKILL, whoever ends the job. Without it, each of them has a default. */
  readonly graceMs?: number | undefined;
  /** In place of the caller's own environment and umask. */
  readonly shell?: Shell | undefined;
  /** Runs the job as this account, with its groups. The caller must be root. */
  readonly account?: Account | undefined;
}

export type JobExit = (
  | { readonly kind: "exited"; readonly code: number }
  /** `reason` is given when Tenure itself ended the job, on another host. */
  | { readonly kind: "signalled"; readonly signal: NodeJS.Signals; readonly reason?: string }
) & {
  /** It failed, and the kernel had killed one of its processes for lack of memory. */
  readonly outOfMemory?: boolean;
};

/** Which of the limits that were asked for are in force. */
export type Enforced = Readonly<Record<"cpus" | "memory" | "gpus", boolean>>;

/** A process that runs nothing until it is opened, and ends its job if the process that started it dies. */
export interface Guard {
  readonly occupant: Occupant;
  /** Call it before `open`. Absent if the job has no cgroup. */
  confine?(confinement: Confinement): Promise<Enforced>;
  /** Runs the command, with `env` added to the environment that the caller had when the guard started. A missing program exits 127, as in a shell. */
  open(command: readonly string[], env: Readonly<Record<string, string>>): void;
  /** Resolves when the command ends, or the guard does. Descendants may live on: only `evict` can tell. */
  readonly exit: Promise<JobExit>;
  /** Passes a signal to the job. */
  signal(signal: NodeJS.Signals): void;
}

/** This machine's processes. Drivers get it as an argument, so that a simulator can stand in for it. */
export interface Machine {
  /** The calling process. */
  readonly self: ProcessRef;
  /** One small read, cheap enough to repeat a few times a second. A process of an earlier boot is gone. */
  presenceOf(process: ProcessRef): Presence;
  /** Since this boot. Every process reads the same, and it never jumps. */
  uptimeMs(): number;
  /** All of its CPUs and memory. */
  capacity?(): HostShare;
  isListenedOn?(port: number): boolean;
  hasFolder(path: string): boolean;
  identifyFolder?(path: string): FolderIdentity | undefined;
  accountNamed?(name: string): Account | undefined;
  /** Evict every guard once it is done with, opened or not: that also dismisses its watchdog. */
  startGuard(spec: JobSpec): Promise<Guard>;
  /** The ids of the guards whose job this pid is part of: several if they are nested, none for a stranger. */
  occupantsOf(pid: number): readonly string[];
  /** Whether the watchdogs of a process that has died are still ending its jobs. */
  isEndingJobsOf?(process: ProcessRef): boolean;
  /** Looks, and signals nothing. */
  look(occupant: Occupant): Promise<Sighting>;
  /**
   * Ends the guard and every process that provably belongs to the occupant: SIGTERM, then SIGKILL after the
   * occupant's own grace, or else `graceMs`. Resolves as soon as they are gone, or shortly after it is clear that they will not go.
   */
  evict(occupant: Occupant, graceMs: number): Promise<Sighting>;
}
