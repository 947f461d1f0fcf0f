import { type CaseRow, groupId, type Result, type Summary } from "@tenure/evals/results";
import { type Markup, markup } from "./markup.ts";
import { shownStatus, unrankedOf } from "./standing.ts";
import { abridged, causeOf, endingOf, findingsOf, sectionsOf, titleOf, variantOf } from "./wording.ts";
import type { Writer } from "./writer.ts";

/** CI systems refuse a large report, so each text is abridged. */
const TEXT_CHARACTERS = 4000;
const MESSAGE_CHARACTERS = 400;

const ELEMENTS = { failed: "failure", errored: "error", skipped: "skipped" } as const;

type Group = Pick<Result, "eval" | "target" | "params">;

const idOf = (group: Group): string => groupId([group.eval, group.target], group.params);

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

const testCase = (group: Group, name: string, ms: number, body?: Markup): string =>
  markup`    <testcase classname="${group.eval}.${variantOf(group)}" name="${name}" time="${seconds(ms)}">${body}</testcase>\n`
    .source;

/** The schema wants a type on a failure and an error, and allows none on `skipped`. */
const typeOf = (element: string, type: string): Markup | false => element !== "skipped" && markup` type="${type}"`;

function verdictOf(row: CaseRow): Markup | undefined {
  if (row.outcome === "passed") return undefined;
  const element = ELEMENTS[row.outcome];
  const message = abridged(causeOf(row) ?? row.outcome, MESSAGE_CHARACTERS);
  const details = sectionsOf(row, TEXT_CHARACTERS).map(([heading, text]) => `${heading}:\n${text}`);
  return markup`<${element}${typeOf(element, endingOf(row) ?? row.outcome)} message="${message}">${details.join("\n\n")}</${element}>`;
}

/** Cases that never ran have no rows. Left out, they would make an unfinished run look green. */
function* unsettledCases(
  { results, targets, stoppedEarly }: Summary,
  settled: ReadonlyMap<string, number>,
): Generator<string> {
  const notes = new Map(targets.map(({ target, note }) => [target, note]));
  const why = stoppedEarly ? "The run stopped early, once its comparisons were decided." : "This case has not run yet.";
  for (const result of results) {
    const element = result.pending > 0 && !stoppedEarly ? "error" : "skipped";
    const verdict = markup`<${element}${typeOf(element, "pending")} message="${notes.get(result.target) ?? why}"/>`;
    const missing = result.cases - (settled.get(idOf(result)) ?? 0);
    for (let number = 1; number <= missing; number++) yield testCase(result, `not run, ${number}`, 0, verdict);
  }
}

/** The figures that JUnit has no attribute for. */
function properties(summary: Summary): Markup[] {
  const { run, totals, results } = summary;
  const stoppedEarly = summary.stoppedEarly && findingsOf(summary.stoppedEarly);
  const ofResults = results.flatMap((result) => {
    const { passRate, interval, meanScore, scoreInterval, cutOff, refused, macroPassRate, version } = result;
    const metrics = Object.entries(result.metrics ?? {}).map(([name, value]) => [`metrics.${name}`, value] as const);
    const groups = (result.groups ?? []).map((each) => [`groups.${each.group}`, each.passRate] as const);
    const caveat = unrankedOf(result, summary);
    const own = { passRate, caveat, interval, meanScore, scoreInterval, cutOff, refused, macroPassRate, version };
    const figures = [...Object.entries(own), ...metrics, ...groups];
    return figures.map(([name, value]) => [`${result.eval}.${variantOf(result)}.${name}`, value] as const);
  });
  return [
    ...Object.entries({
      run,
      status: shownStatus(summary),
      stoppedEarly,
      cutOff: totals.cutOff,
      refused: totals.refused,
    }),
    ...ofResults,
  ]
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => markup`      <property name="${name}" value="${String(value)}"/>\n`);
}

/**
 * One test suite, because cases arrive in the order in which they settled. CI systems group them by `classname`.
 * It follows Ant's schema, which allows no attribute on `testsuites` and no zone in the timestamp.
 */
export const writeJunit: Writer = async function* (summary, rows) {
  const { totals, results, startedAt = new Date(0).toISOString() } = summary;
  const durationMs = results.reduce((sum, each) => sum + (each.latencyMs?.mean ?? 0) * (each.passed + each.failed), 0);
  const { cases, failed, errored, pending, skipped } = totals;
  const missed = summary.stoppedEarly ? 0 : pending;
  const counts = markup`tests="${cases}" failures="${failed}" errors="${errored + missed}" skipped="${skipped + pending - missed}"`;
  const when = markup`timestamp="${startedAt.slice(0, 19)}" time="${seconds(durationMs)}"`;
  yield markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite id="0" package="tenure" name="${titleOf(summary)}" ${counts} ${when} hostname="localhost">
    <properties>\n${properties(summary)}    </properties>\n`.source;
  const settled = new Map<string, number>();
  for await (const row of rows) {
    const group = idOf(row);
    settled.set(group, (settled.get(group) ?? 0) + 1);
    yield testCase(row, row.key, row.latencyMs ?? 0, verdictOf(row));
  }
  yield* unsettledCases(summary, settled);
  yield "    <system-out/>\n    <system-err/>\n  </testsuite>\n</testsuites>\n";
};
