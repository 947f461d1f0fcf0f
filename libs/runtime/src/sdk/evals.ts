import type { Selection } from "@tenure/evals/plan";
import type { CaseRow, Comparison, Summary } from "@tenure/evals/results";
import { loadSuite, suiteFrom } from "@tenure/formats";
import type { Moment } from "@tenure/log";
import { type RunOptions, rescoreRun, resumeRun, runSuite } from "../evals/index.ts";
import type { Runtime } from "../open/index.ts";
import { caseRows, compareRuns, listRuns, type RunListing, summaryOf } from "../runs/index.ts";

export type { CaseRow, Comparison, RunListing, RunOptions, Summary };

export type SuiteOptions = RunOptions & Selection;

interface At {
  readonly at?: string;
}

/**
 * A suite is a file's path, or a value written like one, with paths relative to the working folder. A run is its id, the
 * start of it, or `last`. Cases that fail or err are in the summary, and reject nothing.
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

const read = (suite: string | object): ReturnType<typeof loadSuite> =>
  typeof suite === "string" ? loadSuite(suite) : suiteFrom(suite, process.cwd());

export const evalsOn = (runtime: Runtime, momentOf: (options?: At) => Moment | undefined): Evals => ({
  runSuite: async (suite, options) => runSuite(runtime, await read(suite), options),
  resume: (run, options) => resumeRun(runtime, run, options),
  rescore: async (run, suite, options) => rescoreRun(runtime, run, await read(suite), options),
  runs: async (options) => listRuns(runtime, momentOf(options)),
  report: async (run, options) => summaryOf(runtime, run, momentOf(options)),
  cases: (run, options) => caseRows(runtime, run, momentOf(options)),
  compare: async (baseline, candidate, options) => compareRuns(runtime, baseline, candidate, momentOf(options)),
});
