import type { Summary, TargetResult, Totals } from "./summary.ts";

export type Standing = Pick<Totals, "passed" | "failed" | "errored" | "pending">;

export const passRateOf = ({ passed, failed }: Pick<Totals, "passed" | "failed">): number | null =>
  passed + failed === 0 ? null : passed / (passed + failed);

/** A run that stopped early left its pending cases out at random, so they bias nothing. */
export const standingOf = <Counts extends Standing>(
  counts: Counts,
  { stoppedEarly }: { readonly stoppedEarly?: unknown },
): Counts => (stoppedEarly ? { ...counts, pending: 0 } : counts);

/** Whether a score may be set against others. One that covers half of its cases or fewer may be of the easy ones alone. */
export const isRankable = ({ passed, failed, errored, pending }: Standing): boolean =>
  passed + failed > errored + pending;

type RankedTarget = TargetResult & { readonly rank?: number };

/** The best pass rate first, and those that have no rank last. Targets that ran different evals all have none. */
export function rankTargets(summary: Summary): RankedTarget[] {
  const { targets, results } = summary;
  // A pass rate that lacks one eval is of other questions than its rivals'.
  const isWhole = ({ target }: TargetResult): boolean =>
    results.every((result) => result.target !== target || isRankable(standingOf(result, summary)));
  const rivals = targets.filter((each) => isRankable(standingOf(each, summary)) && isWhole(each));
  const evalsOf = ({ target }: TargetResult): string =>
    JSON.stringify([...new Set(results.flatMap((result) => (result.target === target ? result.eval : [])))]);
  if (targets.length < 2 || new Set(rivals.map(evalsOf)).size !== 1) return [...targets];
  const ranked = rivals.map((own) => ({
    ...own,
    rank: 1 + rivals.filter(({ passRate }) => (passRate ?? 0) > (own.passRate ?? 0)).length,
  }));
  return [...ranked.sort((a, b) => a.rank - b.rank), ...targets.filter((each) => !rivals.includes(each))];
}
