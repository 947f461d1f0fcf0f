import { type CaseRow, groupId, type Result, type Summary } from "@tenure/evals/results";
import { type Markup, markup } from "./markup.ts";
import { abridged, causeOf, sectionsOf, titleOf, variantOf } from "./wording.ts";
import type { Writer } from "./writer.ts";

/** CI systems refuse a large report, so each text is abridged. */
const TEXT_CHARACTERS = 4000;
const MESSAGE_CHARACTERS = 400;

const ELEMENTS = { failed: "failure", errored: "error", skipped: "skipped" } as const;

type Group = Pick<Result, "eval" | "target" | "params">;

const idOf = (group: Group): string => groupId([group.eval, group.target], group.params);

const testCase = (group: Group, name: string, ms: number, body?: Markup): string =>
  markup`    <testcase classname="${group.eval}.${variantOf(group)}" name="${name}" time="${(ms / 1000).toFixed(3)}">${body}</testcase>\n`
    .source;

function verdictOf(row: CaseRow): Markup | undefined {
  if (row.outcome === "passed") return undefined;
  const element = ELEMENTS[row.outcome];
  const message = abridged(causeOf(row) ?? row.outcome, MESSAGE_CHARACTERS);
  const details = sectionsOf(row, TEXT_CHARACTERS).map(([heading, text]) => `${heading}:\n${text}`);
  return markup`<${element} message="${message}">${details.join("\n\n")}</${element}>`;
}

/** Cases that never ran have no rows. Left out, they would make an unfinished run look green. */
function* unsettledCases({ results, targets }: Summary, settled: ReadonlyMap<string, number>): Generator<string> {
  const notes = new Map(targets.map(({ target, note }) => [target, note]));
  for (const result of results) {
    const element = result.pending > 0 ? "error" : "skipped";
    const verdict = markup`<${element} message="${notes.get(result.target) ?? "This case has not run yet."}"/>`;
    const missing = result.cases - (settled.get(idOf(result)) ?? 0);
    for (let number = 1; number <= missing; number++) yield testCase(result, `not run, ${number}`, 0, verdict);
  }
}

/** One test suite, because cases arrive in the order in which they settled. CI systems group them by `classname`. */
export const writeJunit: Writer = async function* (summary, rows) {
  const { cases, failed, errored, pending, skipped } = summary.totals;
  const counts = markup`tests="${cases}" failures="${failed}" errors="${errored + pending}"`;
  yield markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="tenure" ${counts}>
  <testsuite name="${titleOf(summary)}" ${counts} skipped="${skipped}">
    <properties><property name="run" value="${summary.run}"/></properties>\n`.source;
  const settled = new Map<string, number>();
  for await (const row of rows) {
    const group = idOf(row);
    settled.set(group, (settled.get(group) ?? 0) + 1);
    yield testCase(row, row.key, row.latencyMs ?? 0, verdictOf(row));
  }
  yield* unsettledCases(summary, settled);
  yield "  </testsuite>\n</testsuites>\n";
};
