import { Matrix, type Plan } from "../plan/index.ts";
import {
  type CaseRow,
  type CountedCase,
  countCase,
  newTally,
  type Summary,
  summaryAfterStop,
  summaryOfTally,
  type Tally,
} from "../results/index.ts";
import {
  type Labels,
  labelAt,
  markCase,
  newLabels,
  newScoresheet,
  type Scoresheet,
  setLabel,
  unmarkCase,
} from "../scoresheet/index.ts";
import type { CaseRecord } from "./events.ts";
import { rowOf } from "./rows.ts";
import { withSpending } from "./spending.ts";
import type { Run } from "./state.ts";

/** What a run's records come to, for reports, live views and audits alike. It is plain data. */
export interface RunTally {
  readonly sums: Tally;
  readonly sheet: Scoresheet;
  /** What each errored case added to the sums, as JSON, since a resume replaces it. No other outcome is replaced. */
  readonly errored: Labels;
}

export const newRunTally = ({ evals }: Pick<Plan, "evals">): RunTally => ({
  sums: newTally(new Matrix(evals).groups()),
  sheet: newScoresheet(evals),
  errored: newLabels(),
});

/** It leaves out the sample, so that cases which errored alike share one text. */
function sumsOfErrored(row: CaseRow): Omit<CountedCase, "sample"> {
  const { target, params, outcome, error, usage, costUsd, judgeCostUsd, latencyMs, cutOff, refused, reusedFrom } = row;
  return {
    eval: row.eval,
    target,
    params,
    outcome,
    error,
    usage,
    costUsd,
    judgeCostUsd,
    latencyMs,
    cutOff,
    refused,
    reusedFrom,
  };
}

/** Takes in the records of an accepted event, and gives the rows of those that settle a case. */
export function tallyRecords({ sums, sheet, errored }: RunTally, records: readonly CaseRecord[]): CaseRow[] {
  const matrix = new Matrix(sheet.evals);
  return records.flatMap((record) => {
    const { case: number, outcome } = record;
    const replaced = labelAt(errored, number);
    if (replaced !== undefined) {
      countCase(sums, JSON.parse(replaced), -1);
      setLabel(errored, number, undefined);
      unmarkCase(sheet, number);
    }
    if (outcome === undefined) return [];
    const row = rowOf(matrix, { ...record, outcome });
    countCase(sums, row);
    markCase(sheet, matrix.blockAt(number), number, row);
    if (outcome === "errored") setLabel(errored, number, JSON.stringify(sumsOfErrored(row)));
    return [row];
  });
}

export function summaryOfRun({ sums }: RunTally, id: string, run: Run): Summary {
  const { plan, notes, session } = run;
  const summary = {
    ...withSpending(summaryOfTally(sums, id, notes), run),
    suite: plan?.name,
    threshold: plan?.threshold,
  };
  const stop = session?.ended?.stoppedEarly;
  const trialsOf = (name: string): number => plan?.evals.find((each) => each.name === name)?.trials ?? 1;
  return stop ? summaryAfterStop(summary, stop, trialsOf) : summary;
}
