import { countCases, Matrix } from "../plan/matrix.ts";
import type { Pacing, Plan } from "../plan/plan.ts";
import type { Outcome } from "../results/row.ts";
import type { EarlyStop } from "../results/summary.ts";
import type { TargetNote } from "../results/tally.ts";
import { type CaseIndex, type CaseStatus, caseStatusOf, isUnsettled, revisionOf } from "./case-index.ts";

import type { Spending } from "./events.ts";

/** One start or resume. */
export interface RunSession {
  readonly term: number;
  readonly key: string;
  readonly revision: number;
  readonly pacing: Pacing;
  readonly maxCostUsd: number | undefined;
  readonly reuse: readonly string[] | undefined;
  readonly ended?: {
    readonly at: number;
    readonly reason: string | undefined;
    readonly stoppedEarly?: EarlyStop | undefined;
  };
}

export interface Run extends Spending {
  readonly plan: Plan | undefined;
  readonly planner: string | undefined;
  readonly cases: number;
  readonly session: RunSession | undefined;
  /** Some session has stopped early, so any later one runs every case. */
  readonly wasDecided?: boolean;
  readonly caseIndex: CaseIndex;
  /** Cases by their latest outcome. */
  readonly settled: Readonly<Record<Outcome, number>>;
  readonly notes: ReadonlyMap<string, TargetNote>;
  /** The pieces so far of an event that is going in parts. */
  readonly parts: { readonly texts: readonly string[]; readonly revision: number } | undefined;
}

/** Whether a session has yet to settle the case. One that it has settled as errored waits for the next. */
export function isDue({ caseIndex, session }: Run, number: number): boolean {
  const status = caseStatusOf(caseIndex, number);
  if (isUnsettled(status)) return true;
  return status !== "final" && revisionOf(caseIndex, number) < (session?.revision ?? 0);
}

export type CaseCounts = Readonly<Record<Outcome | "cases" | "pending", number>>;

/** How far a run has come, wherever that is shown. An errored case is not done, since a resume runs it again. */
export const doneOf = ({ cases, pending, errored }: CaseCounts): number => cases - pending - errored;

export function countsOf({ plan, cases, settled, notes }: Run): CaseCounts {
  const skippedEvals = (plan?.evals ?? []).map((each) => ({
    ...each,
    targets: each.targets.filter((target) => notes.get(target)?.skipped),
  }));
  const skipped = settled.skipped + countCases(skippedEvals);
  return { cases, ...settled, skipped, pending: cases - settled.passed - settled.failed - settled.errored - skipped };
}

export function someCaseOf({ plan, caseIndex }: Run, target: string, test: (status: CaseStatus) => boolean): boolean {
  return new Matrix(plan?.evals ?? []).blocksOf(target).some(({ first, size }) => {
    for (let number = first; number < first + size; number++) if (test(caseStatusOf(caseIndex, number))) return true;
    return false;
  });
}
