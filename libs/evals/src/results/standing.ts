import type { Totals } from "./summary.ts";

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
