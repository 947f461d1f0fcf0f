import * as t from "io-ts";
import { Amount, oneOf, PositiveCount, Strings } from "./codecs.ts";
import { since } from "./levels.ts";

/** Some of a host's CPUs and memory. */
export const hostShare = { cpus: since(2, PositiveCount), memoryMiB: since(2, Amount) };
export type HostShare = Readonly<t.TypeOfPartialProps<typeof hostShare>>;

/** What a job is kept to. */
export interface Confinement extends HostShare {
  /** The UUIDs of the cards that it may not open. */
  readonly deniedCards: readonly string[];
}

export const Policy = oneOf("least-loaded", "pack", "load-band", "lowest-id");
export type Policy = t.TypeOf<typeof Policy>;

/** What a step asks for, as it is stored. Files and flags spell sizes and durations with their units. */
export const Needs = t.partial({
  /** Units per island, which must be GPUs. */
  gpus: PositiveCount,
  /** Units per island, of any kind. With neither count, one unit. */
  units: PositiveCount,
  /** More than one makes a gang. */
  islands: PositiveCount,
  wholeIsland: t.boolean,
  tags: Strings,
  anyTags: Strings,
  /** At least one tag from each group. */
  tagGroups: t.readonlyArray(Strings),
  region: t.string,
  /** Hosts on which the work has failed to start. */
  exceptHosts: since(2, Strings),
  minMemoryMiB: Amount,
  /** Of the host, for each island. */
  ...hostShare,
  /** From 0 to 1. */
  maxLoad: Amount,
  maxLatencyMs: Amount,
  resident: Strings,
  anyResident: Strings,
  prefer: Strings,
  policy: Policy,
  reserveForMs: Amount,
});
export type Needs = t.TypeOf<typeof Needs>;

/** A task that wants units, which is all that the claims side knows of tasks. */
export interface Waiter {
  readonly task: string;
  readonly key: string;
  /** Where its owner runs. */
  readonly host: string;
  /** Whether a worker on another host could run the step. */
  readonly anywhere: boolean;
  readonly needs: Needs;
  /** The UUIDs of the only GPUs of its own host that it may have. Absent if it may have any. */
  readonly allowedGpus?: readonly string[] | undefined;
  /** Higher goes first. */
  readonly priority: number;
  /** Lower goes first among equal priorities. */
  readonly arrival: number;
  readonly timeLimitMs?: number | undefined;
  /** It takes only units that no ordinary waiter can use yet, and gives them up when one can. */
  readonly preemptible?: boolean | undefined;
  /** An administrator chose its priority. */
  readonly isPriorityGranted?: boolean | undefined;
  /** When it joined the queue, by the store's clock. */
  readonly since?: number | undefined;
  /** Its place under fair share, from 0. It overrides priority and arrival. */
  readonly rank?: number | undefined;
  readonly quota?: Quota | undefined;
}

/** A user's limit on units, across the fleet. */
export interface Quota {
  readonly user: string;
  readonly maxUnits: number;
  readonly held: number;
}
