import {
  type CaseResult,
  type CaseRunner,
  type RunOptions,
  rescoreRun,
  resumeRun,
  runCases as runLimited,
  runSuite,
} from "@tenure/eval-runner";
import type { Summary } from "@tenure/evals/results";
import { ConcurrencyFile, LocatedDocument, loadSuite, read, suiteFrom } from "@tenure/formats";
import type { Runtime } from "@tenure/runner";

/** As under `concurrency` in a suite. A number or `"auto"` in its place stands for `global`. */
export interface Concurrency {
  readonly global?: number | "auto";
  readonly providers?: Readonly<Record<string, number>>;
  readonly defaultPerProvider?: number;
  readonly adaptive?: boolean;
  readonly maxRetries?: number;
  /** Such as `500ms`. */
  readonly baseBackoff?: string;
  readonly giveUpAfter?: string;
}

/** Each is the flag of `tenure eval` of the same name. */
export interface ResumeOptions extends Pick<RunOptions, "signal" | "onStart" | "onNotice"> {
  readonly concurrency?: number | "auto" | Concurrency;
  readonly timeout?: string;
  readonly wait?: string;
  readonly maxCost?: number;
  readonly reuse?: string | readonly string[];
}

export interface SuiteOptions extends ResumeOptions {
  readonly evals?: readonly string[];
  readonly targets?: readonly string[];
  readonly samples?: readonly string[];
  readonly tags?: readonly string[];
  readonly axes?: Readonly<Record<string, readonly string[]>>;
  readonly limit?: number;
  readonly trials?: number;
  readonly seed?: number;
  readonly untilDecided?: boolean;
  readonly baseline?: string;
  readonly margin?: number;
}

export interface Evals {
  /** Runs a suite file, or a value written like one, whose paths are relative to the working folder. */
  runSuite(suite: string | object, options?: SuiteOptions): Promise<Summary>;
  /** Runs what is missing or errored. `suite` is the mended suite, for a run whose settings a server rejected. */
  resume(run: string, options?: ResumeOptions & { readonly suite?: string | object }): Promise<Summary>;
  /** A new run from another's recorded responses and this suite's scorers. It calls no target. */
  rescore(run: string, suite: string | object, options?: ResumeOptions): Promise<Summary>;
}

const Texts = read.listOf(read.Text);
const pacing = {
  concurrency: ConcurrencyFile,
  timeout: read.Duration,
  wait: read.Duration,
  maxCost: read.Quantity,
  reuse: read.branch(
    read.isText,
    read.convert(read.Text, (run) => [run]),
    Texts,
  ),
};
const selection = {
  ...{ evals: Texts, targets: Texts, samples: Texts, tags: Texts, axes: read.recordOf(Texts) },
  ...{ limit: read.Positive, trials: read.Positive, seed: read.Whole },
  ...{ untilDecided: read.Flag, baseline: read.Name, margin: read.Share },
};
const [ForResume, ForSuite] = [read.mapping({}, pacing), read.mapping({}, { ...pacing, ...selection })];

function optionsOf(
  reader: typeof ForSuite,
  { signal, onStart, onNotice, ...given }: SuiteOptions = {},
): Parameters<typeof runSuite>[2] {
  const { timeout, wait, maxCost, ...same } = new LocatedDocument("options", given).decode(reader);
  return { ...same, timeoutMs: timeout, waitMs: wait, maxCostUsd: maxCost, signal, onStart, onNotice };
}

const load = (suite: string | object): ReturnType<typeof loadSuite> =>
  typeof suite === "string" ? loadSuite(suite) : suiteFrom(suite, ".");

export const evalsOn = (runtime: Runtime): Evals => ({
  runSuite: async (suite, options) => runSuite(runtime, await load(suite), optionsOf(ForSuite, options)),
  resume: async (run, { suite, ...options } = {}) =>
    resumeRun(runtime, run, {
      ...optionsOf(ForResume, options),
      suite: suite === undefined ? undefined : await load(suite),
    }),
  rescore: async (run, suite, options) => rescoreRun(runtime, run, await load(suite), optionsOf(ForResume, options)),
});

/**
 * Runs one's own function over cases, under the same limiter and retries as an eval, and with no store. A case's
 * `provider` field names its bucket. `onDone` gets each case once, in completion order.
 */
export async function runCases<Case, Value>(
  cases: Iterable<Case> | AsyncIterable<Case>,
  concurrency: number | "auto" | Concurrency,
  run: CaseRunner<Case, Value>,
  onDone?: (item: Case, result: CaseResult<Value>) => unknown,
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<void> {
  return runLimited(cases, new LocatedDocument("concurrency", concurrency).decode(ConcurrencyFile), run, onDone, {
    signal,
  });
}
