import { commonestErrors, countError, type ErrorCounts } from "./errors.ts";
import {
  type CountedCase,
  countInGroup,
  type GroupTally,
  newGroupTally,
  type PlannedGroup,
  resultOf,
  sumTotals,
} from "./group-tally.ts";
import { entryOf, groupId } from "./grouping.ts";
import { passRateOf } from "./standing.ts";
import type { Result, Summary, TargetResult } from "./summary.ts";

/** Why a target was skipped or stopped. The unsettled cases of a skipped one count as skipped, not pending. */
export interface TargetNote {
  readonly note: string;
  readonly skipped: boolean;
}

/** The sums behind a summary, with none of the cases. It is plain data, so that a snapshot can hold it. */
export interface Tally {
  readonly groups: Map<string, GroupTally>;
  /** By target. */
  readonly errors: Map<string, ErrorCounts>;
  /** Cases, by the run that made their calls. */
  readonly reused: Map<string, number>;
}

const idOf = (group: Pick<PlannedGroup, "eval" | "target" | "params">): string =>
  groupId([group.eval, group.target], group.params);

/** Results come in the order of `plan`. */
export const newTally = (plan: readonly PlannedGroup[]): Tally => ({
  groups: new Map(plan.map((group) => [idOf(group), newGroupTally(group)])),
  errors: new Map(),
  reused: new Map(),
});

/** Give it each case once. An errored one, and no other, can be taken back, with `times` of -1. */
export function countCase({ groups, errors, reused }: Tally, row: CountedCase, times: 1 | -1 = 1): void {
  const { target, params, error, reusedFrom } = row;
  const unplanned = (): GroupTally => newGroupTally({ eval: row.eval, target, params, cases: 0, trials: 1 });
  countInGroup(entryOf(groups, idOf(row), unplanned), row, times);
  if (error)
    countError(
      entryOf(errors, target, () => new Map()),
      error,
      times,
    );
  if (reusedFrom) reused.set(reusedFrom, (reused.get(reusedFrom) ?? 0) + times);
}

/** The status is never `running`, which only the caller can know. */
export function summaryOfTally(tally: Tally, run: string, notes: ReadonlyMap<string, TargetNote> = new Map()): Summary {
  const each = [...tally.groups.values()].map((group) =>
    resultOf(group, notes.get(group.plan.target)?.skipped ? "skipped" : "pending"),
  );
  // A target with full marks is graded too, if its rivals on that eval are.
  const graded = new Set(each.flatMap((result) => (result.graded ? result.eval : [])));
  const results = each.map((result) => (graded.has(result.eval) ? { ...result, graded: true } : result));
  const byTarget = new Map<string, Result[]>();
  for (const result of results) entryOf(byTarget, result.target, () => []).push(result);
  const targets = [...byTarget].map(([target, own]): TargetResult => {
    const totals = sumTotals(own);
    const note = notes.get(target)?.note;
    const errors = tally.errors.get(target);
    return {
      target,
      ...totals,
      passRate: passRateOf(totals),
      ...(note !== undefined && { note }),
      ...(errors && errors.size > 0 && { errors: commonestErrors(errors) }),
    };
  });
  const totals = sumTotals(results);
  const status = totals.errored + totals.pending > 0 ? "incomplete" : "complete";
  const reusedFrom = [...tally.reused]
    .flatMap(([run, cases]) => (cases > 0 ? { run, cases } : []))
    .sort((a, b) => b.cases - a.cases);
  return { run, status, totals, results, targets, ...(reusedFrom.length > 0 && { reusedFrom }) };
}
