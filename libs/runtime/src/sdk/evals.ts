import type { CaseRow, Comparison, Summary } from "@tenure/evals/results";
import { ConcurrencyFile, LocatedDocument, loadSuite, read, suiteFrom } from "@tenure/formats";
import type { Moment } from "@tenure/log";
import * as evals from "../evals/index.ts";
import type { Runtime } from "../open/index.ts";
import { caseRows, compareRuns, listRuns, type RunListing, summaryOf } from "../runs/index.ts";

export type { CaseResult } from "../evals/index.ts";
export type { CaseRow, Comparison, RunListing, Summary };

/** As in a suite. A number is the global cap. */
export type Concurrency =
  | number
  | {
      readonly global?: number;
      readonly providers?: Readonly<Record<string, number>>;
      readonly defaultPerProvider?: number;
      readonly adaptive?: boolean;
      readonly maxRetries?: number;
      /** Such as `500ms`. */
      readonly baseBackoff?: string;
      readonly giveUpAfter?: string;
    };

/** As the flags of `tenure eval`. */
export interface RunOptions extends Pick<evals.RunOptions, "signal" | "onStart" | "onNotice"> {
  readonly concurrency?: Concurrency;
  /** The deadline of one call, such as `2m`. */
  readonly timeout?: string;
  /** In USD. */
  readonly maxCost?: number;
  /** How long a served target waits for units. */
  readonly wait?: string;
}

export interface SuiteOptions extends RunOptions {
  /** Globs, like `targets` and `samples`. */
  readonly evals?: readonly string[];
  readonly targets?: readonly string[];
  readonly samples?: readonly string[];
  readonly tags?: readonly string[];
  /** For each axis named, the values to keep. */
  readonly axes?: Readonly<Record<string, readonly (string | number | boolean)[]>>;
  readonly limit?: number;
  readonly trials?: number;
  readonly seed?: number;
}

interface At {
  readonly at?: string;
}

/**
 * A suite is a file's path, or a value written like one, with paths relative to the working folder. A run is its id,
 * the start of it, or `last`. Cases that fail or err are in the summary, and reject nothing.
 */
export interface Evals {
  runSuite(suite: string | object, options?: SuiteOptions): Promise<Summary>;
  resume(run: string, options?: RunOptions): Promise<Summary>;
  rescore(run: string, suite: string | object, options?: RunOptions): Promise<Summary>;
  /** The latest comes first. */
  runs(options?: At): Promise<RunListing[]>;
  report(run: string, options?: At): Promise<Summary>;
  cases(run: string, options?: At): AsyncIterable<CaseRow>;
  /** Each side is `RUN` or `RUN:TARGET`. */
  compare(baseline: string, candidate: string, options?: At): Promise<Comparison[]>;
}

const Texts = read.listOf(read.Text);
const CALL_OPTIONS = {
  concurrency: ConcurrencyFile,
  timeout: read.Duration,
  maxCost: read.Quantity,
  wait: read.Duration,
};
const SELECTION = {
  evals: Texts,
  targets: Texts,
  samples: Texts,
  tags: Texts,
  axes: read.recordOf(Texts),
  limit: read.Positive,
  trials: read.Positive,
  seed: read.Whole,
};

function optionsOf(options: SuiteOptions = {}, selection: Partial<typeof SELECTION> = {}): evals.RunOptions {
  const { signal, onStart, onNotice, ...given } = options;
  const reader = read.mapping({}, { ...selection, ...CALL_OPTIONS });
  const { timeout, maxCost, wait, ...same } = new LocatedDocument("options", given).decode(reader);
  return { ...same, timeoutMs: timeout, maxCostUsd: maxCost, waitMs: wait, signal, onStart, onNotice };
}

const suiteOf = (suite: string | object): ReturnType<typeof loadSuite> =>
  typeof suite === "string" ? loadSuite(suite) : suiteFrom(suite, process.cwd());

export const evalsOn = (runtime: Runtime, momentOf: (options?: At) => Moment | undefined): Evals => ({
  runSuite: async (suite, options) => evals.runSuite(runtime, await suiteOf(suite), optionsOf(options, SELECTION)),
  resume: async (run, options) => evals.resumeRun(runtime, run, optionsOf(options)),
  rescore: async (run, suite, options) => evals.rescoreRun(runtime, run, await suiteOf(suite), optionsOf(options)),
  runs: async (options) => listRuns(runtime, momentOf(options)),
  report: async (run, options) => summaryOf(runtime, run, momentOf(options)),
  cases: (run, options) => caseRows(runtime, run, momentOf(options)),
  compare: async (baseline, candidate, options) => compareRuns(runtime, baseline, candidate, momentOf(options)),
});

/**
 * Runs one's own function over cases, through the limiter and with no log. A case's `provider` field names its bucket.
 * What `run` throws is classified as a module target's error is. `onDone` gets each case once, in completion order.
 */
export async function runCases<Case, Value>(
  cases: Iterable<Case> | AsyncIterable<Case>,
  concurrency: Concurrency,
  run: evals.CaseRunner<Case, Value>,
  onDone?: (item: Case, result: evals.CaseResult<Value>) => unknown,
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<void> {
  const settings = new LocatedDocument("concurrency", concurrency).decode(ConcurrencyFile);
  return evals.runCases(cases, settings, run, onDone, { signal });
}
