import type { CaseRow, Summary } from "@tenure/evals/results";

/** Each settled case once, with its latest outcome, in any order. */
export type CaseRows = AsyncIterable<CaseRow> | Iterable<CaseRow>;

/** Gives a report piece by piece. It walks the rows at most once, at its reader's pace, and keeps none of them. */
export type Writer = (summary: Summary, rows: CaseRows) => AsyncGenerator<string>;
