import { compareText } from "@tenure/contracts";
import type { TargetResult } from "./summary.ts";

/** Messages that each name their own case would otherwise fill memory. */
const MOST_COUNTED = 100;
const MOST_SHOWN = 3;

/** Counts one target's errors by their message. */
export class ErrorCounts {
  readonly #cases = new Map<string, number>();

  add(message: string): void {
    const known = this.#cases.get(message);
    if (known !== undefined || this.#cases.size < MOST_COUNTED) this.#cases.set(message, (known ?? 0) + 1);
  }

  commonest(): TargetResult["errors"] {
    return [...this.#cases]
      .map(([message, cases]) => ({ message, cases }))
      .sort((a, b) => b.cases - a.cases || compareText(a.message, b.message))
      .slice(0, MOST_SHOWN);
  }
}
