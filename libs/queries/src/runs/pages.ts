import type { Moment } from "@tenure/contracts";
import { Count, struct } from "@tenure/contracts";
import { Matrix } from "@tenure/evals/plan";
import { CaseRow } from "@tenure/evals/results";
import { revisionOf, rowOf } from "@tenure/evals/runs";
import { type CaseFilter, casesMatching } from "@tenure/evals/scoresheet";
import * as t from "io-ts";
import type { ReadContext } from "../context.ts";
import { isSettled } from "./cases.ts";
import { type FoundRun, findRun } from "./find.ts";
import { Search } from "./search.ts";

/** A page of long responses ends early, unless it is of previews. */
const MOST_PAGE_CHARACTERS = 2_000_000;
/** Ids and outcomes fit in this. */
const SHORTEST_PREVIEW = 200;

/** `case` is its number in the plan. */
export const NumberedRow = t.intersection([t.type({ case: Count }), CaseRow]);
export type NumberedRow = t.TypeOf<typeof NumberedRow>;

export const CasePage = struct(
  {
    /** In the plan's order. */
    cases: t.readonlyArray(NumberedRow),
    /** The `from` of the next page, or null after the last. */
    next: t.union([Count, t.null]),
  },
  {
    /** How many cases match, from `from` on. A search knows that only once it has come to the end. */
    total: Count,
    /** The search ran out of time, so the page may lack matches. The same question again goes on from here. */
    searched: t.type({ cases: Count, of: Count }),
  },
);
export type CasePage = t.TypeOf<typeof CasePage>;

interface CaseQuery extends CaseFilter {
  /** The number of the first case to look at. */
  readonly from?: number | undefined;
  /** How many matching cases to pass over. */
  readonly offset?: number | undefined;
  readonly limit: number;
  readonly search?: string | undefined;
  /** For how long a search may read. */
  readonly searchMs?: number | undefined;
  /** Cuts each text to about this length: its start, or the part around what was searched for. */
  readonly preview?: number | undefined;
}

/** Gives the row of a case, if it is settled. */
export function rowReader({ stream, plan, erased }: FoundRun): (number: number) => Promise<NumberedRow | undefined> {
  const matrix = new Matrix(plan.evals);
  return async (number) => {
    const record = await stream.recordAt(revisionOf(stream.run.caseIndex, number), number);
    return record && isSettled(record) ? { case: number, ...rowOf(matrix, record, erased) } : undefined;
  };
}

interface Matches extends Pick<CasePage, "total" | "searched"> {
  readonly numbers: Uint32Array | readonly number[];
}

/** Searches until it has one case more than the page needs. Out of time, it takes the later matches that it has come across. */
async function searchAmong(
  context: ReadContext,
  { stream }: FoundRun,
  among: Uint32Array,
  query: CaseQuery,
): Promise<Matches> {
  const { search: text = "", offset = 0, limit, searchMs = Number.POSITIVE_INFINITY } = query;
  const search = Search.of(stream, text);
  const { caseIndex } = stream.run;
  const numbers: number[] = [];
  const isFull = (): boolean => numbers.length > offset + limit;
  let deadline: number | undefined;
  let unread = 0;
  for (let index = 0; index < among.length; index++) {
    if (isFull() && unread === 0) break;
    const number = among[index] as number;
    let isMatch = search.known(caseIndex, number);
    if (isMatch === undefined && unread === 0) {
      const now = context.clock.elapsed();
      deadline ??= now + searchMs;
      if (now <= deadline) isMatch = await search.read(stream, number);
    }
    if (isMatch === undefined) unread += 1;
    else if (isMatch && !isFull()) numbers.push(number);
  }
  if (unread > 0) return { numbers, searched: { cases: among.length - unread, of: among.length } };
  return isFull() ? { numbers } : { numbers, total: numbers.length };
}

function previewOf(row: NumberedRow, length: number, search: string): NumberedRow {
  const cut = (text: string): string => {
    const from = Math.max(0, text.toLowerCase().indexOf(search) - length / 2);
    return text.slice(from, from + length + search.length);
  };
  const { key, eval: name, sample, target, params, ...texts } = row;
  return {
    ...row,
    ...JSON.parse(JSON.stringify(texts, (_, value) => (typeof value === "string" ? cut(value) : value))),
  };
}

/** Some settled cases of a run. Without a search, it reads no case but those of the page. */
export async function casePage(context: ReadContext, run: string, query: CaseQuery, at?: Moment): Promise<CasePage> {
  const { from = 0, offset = 0, limit, preview } = query;
  const search = query.search?.trim().toLowerCase() ?? "";
  const found = await findRun(context, run, at);
  const all = casesMatching(found.stream.results.tally.sheet, query);
  const start = all.findIndex((number) => number >= from);
  const among = all.subarray(start < 0 ? all.length : start);
  const { numbers, ...extent }: Matches = search
    ? await searchAmong(context, found, among, query)
    : { numbers: among, total: among.length };

  const rowAt = rowReader(found);
  const cases: NumberedRow[] = [];
  let characters = 0;
  for (const number of numbers.slice(offset, offset + limit + 1)) {
    if (cases.length === limit || characters > MOST_PAGE_CHARACTERS) return { cases, next: number, ...extent };
    const row = await rowAt(number);
    if (row) cases.push(preview === undefined ? row : previewOf(row, Math.max(preview, SHORTEST_PREVIEW), search));
    if (preview === undefined) characters += JSON.stringify(row ?? null).length;
  }
  return { cases, next: null, ...extent };
}
