// The `tenure` module. Whatever this file exports is public, and keeps working in every later release.
import type { Moment } from "@tenure/log";
import { parseMoment } from "../core/index.ts";
import { type OpenOptions, openRuntime } from "../open/index.ts";
import { type HistoryEntry, history, type Status, status } from "../queries/index.ts";
import { claimsOn, type WithClaim } from "./claims.ts";
import { type Evals, evalsOn } from "./evals.ts";

export { TenureError } from "@tenure/contracts";
export type { Claim, ClaimOptions, Grant, Needs } from "./claims.ts";
export type {
  CaseResult,
  CaseRow,
  Comparison,
  Concurrency,
  RunListing,
  RunOptions,
  SuiteOptions,
  Summary,
} from "./evals.ts";
export { runCases } from "./evals.ts";
export type { HistoryEntry, OpenOptions, Status };

export interface QueryOptions {
  /** A log position, an ISO time or an age such as `2h`. By default, now. */
  readonly at?: string;
}

/** One store, opened under this user's key. Failures that a person can act on are `TenureError`s. */
export interface Tenure extends Evals {
  /** Waits for units on this host, calls `use`, and releases them however it ends. */
  readonly withClaim: WithClaim;
  status(options?: QueryOptions): Promise<Status>;
  /** The accepted events, oldest first: all of them, or those about one task, claim, island or host. */
  history(id?: string, options?: QueryOptions): AsyncIterable<HistoryEntry>;
  close(): Promise<void>;
}

export async function open(options: OpenOptions = {}): Promise<Tenure> {
  const runtime = await openRuntime(options);
  const momentOf = ({ at }: QueryOptions = {}): Moment | undefined =>
    at === undefined ? undefined : parseMoment(String(at), runtime.clock.now());
  return {
    withClaim: claimsOn(runtime),
    ...evalsOn(runtime, momentOf),
    status: async (options) => status(runtime, momentOf(options)),
    history: (id, options) => history(runtime, id, momentOf(options)),
    close: () => runtime.close(),
  };
}
