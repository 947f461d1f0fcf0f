import type { Moment } from "@tenure/contracts";
import { type CaseRow, type Comparison, isRegression, type Summary } from "@tenure/evals/results";
import type { Stranded, Usage, Why } from "@tenure/projections";
import { type HistoryEntry, parseMoment, type TaskDetail, type TaskRow } from "@tenure/projections";
import {
  caseRows,
  compareRuns,
  history,
  listRuns,
  type ReadContext,
  type RunListing,
  type Status,
  status,
  stranded,
  summaryOf,
  taskDetail,
  tasks,
  usage,
  why,
} from "@tenure/queries";

export type {
  CaseRow,
  Comparison,
  HistoryEntry,
  RunListing,
  Status,
  Stranded,
  Summary,
  TaskDetail,
  TaskRow,
  Usage,
  Why,
};

export interface QueryOptions {
  /** A log position, an ISO time or an age such as `2h`. By default, now. */
  readonly at?: string;
}

/** Each gives what the command of that name prints with `--json`. An id may be a unique prefix, or `last`. */
export interface Queries {
  status(options?: QueryOptions): Promise<Status>;
  stranded(options?: QueryOptions): Promise<Stranded>;
  why(id: string, options?: QueryOptions): Promise<Why>;
  usage(options?: QueryOptions & { readonly since?: string }): Promise<Usage>;
  tasks(options?: QueryOptions): Promise<TaskRow[]>;
  task(id: string, options?: QueryOptions): Promise<TaskDetail>;
  runs(options?: QueryOptions): Promise<RunListing[]>;
  report(run: string, options?: QueryOptions): Promise<Summary>;
  /** The lines of `report --format jsonl`. */
  cases(run: string, options?: QueryOptions): AsyncIterable<CaseRow>;
  /** Each side is `RUN` or `RUN:TARGET`. */
  compare(
    baseline: string,
    candidate: string,
    options?: QueryOptions,
  ): Promise<{ regression: boolean; comparisons: Comparison[] }>;
  history(id?: string, options?: QueryOptions): AsyncIterable<HistoryEntry>;
}

export function queriesOn(context: () => ReadContext): Queries {
  const moment = (typed: string | undefined): Moment | undefined =>
    typed === undefined ? undefined : parseMoment(String(typed), context().clock.now());
  return {
    status: async ({ at } = {}) => status(context(), moment(at)),
    stranded: async ({ at } = {}) => stranded(context(), moment(at)),
    why: async (id, { at } = {}) => why(context(), id, moment(at)),
    usage: async ({ at, since } = {}) => usage(context(), { at: moment(at), since: moment(since) }),
    tasks: async ({ at } = {}) => tasks(context(), { at: moment(at) }),
    task: async (id, { at } = {}) => taskDetail(context(), id, moment(at)),
    runs: async ({ at } = {}) => listRuns(context(), moment(at)),
    report: async (run, { at } = {}) => summaryOf(context(), run, moment(at)),
    cases: (run, { at } = {}) => caseRows(context(), run, moment(at)),
    async compare(baseline, candidate, { at } = {}) {
      const comparisons = await compareRuns(context(), baseline, candidate, moment(at));
      return { regression: comparisons.some(isRegression), comparisons };
    },
    history: (id, { at } = {}) => history(context(), id, moment(at)),
  };
}
