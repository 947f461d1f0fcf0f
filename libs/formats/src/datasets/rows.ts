import { type Fields, isFields } from "@tenure/evals/suite";
import { inMiB, LIMITS, nestsTooDeeply, TOO_DEEP } from "../limits.ts";
import { refusal } from "../refusals.ts";

export interface Row {
  readonly fields: Fields;
  /** Where it starts, from 1. */
  readonly line: number;
}

/** Rows travel in batches, because awaiting each of a million would cost more than parsing it. */
export type RowReader = (text: AsyncIterable<string>, path: string) => AsyncGenerator<readonly Row[]>;

export const TOO_LARGE = `This row is larger than ${inMiB(LIMITS.rowBytes)}.`;

export function jsonRow(value: unknown, path: string, line: number): Row {
  if (!isFields(value)) {
    const advice = Array.isArray(value) ? " If the file is one list of rows, set `format: json`." : "";
    throw refusal(path, line, `A row must be an object, such as {"question": "…"}.${advice}`);
  }
  if (nestsTooDeeply(value)) throw refusal(path, line, TOO_DEEP);
  return { fields: value, line };
}
