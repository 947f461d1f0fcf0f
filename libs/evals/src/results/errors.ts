import { compareText } from "@tenure/contracts";
import type { TargetResult } from "./summary.ts";

/** Messages that each name their own case would otherwise fill memory. */
const MOST_COUNTED = 100;
const MOST_SHOWN = 3;

/** One target's errors, counted by their message. */
export type ErrorCounts = Map<string, number>;

export function countError(counts: ErrorCounts, message: string, times: number): void {
  const cases = (counts.get(message) ?? 0) + times;
  if (cases <= 0) counts.delete(message);
  else if (counts.has(message) || counts.size < MOST_COUNTED) counts.set(message, cases);
}

export const commonestErrors = (counts: ErrorCounts): TargetResult["errors"] =>
  [...counts]
    .map(([message, cases]) => ({ message, cases }))
    .sort((a, b) => b.cases - a.cases || compareText(a.message, b.message))
    .slice(0, MOST_SHOWN);
