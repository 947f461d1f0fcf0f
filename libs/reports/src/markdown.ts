import { plural, printable } from "@tenure/contracts";
import { type CaseRow, type Comparison, isRegression } from "@tenure/evals/results";
import { comparisonNotes, comparisonTable, isRanked, sideName } from "./comparison.ts";
import { caveatsOf } from "./standing.ts";
import { groupsTable, metricsTable, resultsTable, type Table, targetsTable } from "./tables.ts";
import { headline, sectionsOf, titleOf } from "./wording.ts";
import type { Writer } from "./writer.ts";

/** Few and short enough for a comment on a pull request. */
const MOST_CASES = 10;
const TEXT_CHARACTERS = 600;

/** Punctuation that could start emphasis, a link, a tag, a formula or a table cell. */
const ACTIVE = /[\\`*[\]<>|&~#$]|(?<![\p{L}\d])_|_(?![\p{L}\d])|:(?=\/\/)|(?<=www)\./giu;

const inline = (text: string): string => printable(text.replace(/\s+/g, " ").trim()).replace(ACTIVE, "\\$&");

/** The fence is longer than any run of backticks in the text, which so cannot close it. */
function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${printable(text.replaceAll("\r\n", "\n"))}\n${fence}\n`;
}

function table({ columns, rows }: Table): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |\n`;
  const head = line(columns.map(({ title }) => title)) + line(columns.map(({ numeric }) => (numeric ? "--:" : "---")));
  return head + rows.map((cells) => line(cells.map(inline))).join("");
}

function caseOf(row: CaseRow): string {
  const sections = sectionsOf(row, TEXT_CHARACTERS).map(([heading, text]) => `${heading}: ${text}`);
  return `\n### ${inline(row.key)} ${row.outcome}\n\n${fenced(sections.join("\n\n"))}`;
}

/** A comment for a pull request, with the verdict first. */
export function comparisonMarkdown(comparison: Comparison): string {
  const { baseline, candidate, verdict, candidateCasesLeft = 0 } = comparison;
  const clear = isRegression(comparison) ? "Worse" : verdict === "better" ? "Better" : "No clear difference";
  const judged = isRanked(comparison) ? clear : "Not ranked";
  const finding = candidateCasesLeft > 0 ? `Incomplete, with ${plural(candidateCasesLeft, "case")} left` : judged;
  const heading = `### ${finding}: ${inline(sideName(candidate))} against ${inline(sideName(baseline))}`;
  const notes = comparisonNotes(comparison).map((note) => `- ${inline(note)}`);
  return `${heading}\n\n${table(comparisonTable(comparison))}\n${notes.join("\n")}`;
}

export const writeMarkdown: Writer = async function* (summary, rows) {
  yield `# ${inline(titleOf(summary))}\n\n${headline(summary)} Run ${inline(summary.run)}.\n`;
  for (const caveat of caveatsOf(summary)) yield `\n> **Note:** ${inline(caveat)}\n`;
  if (summary.results.length === 0) return;
  yield `\n## Results\n\n${table(resultsTable(summary))}`;
  const metrics = metricsTable(summary);
  if (metrics.rows.length > 0) yield `\n## Metrics\n\n${table(metrics)}`;
  const groups = groupsTable(summary);
  if (groups.rows.length > 0) yield `\n## Groups\n\n${table(groups)}`;
  yield `\n## Targets\n\n${table(targetsTable(summary))}`;

  const unpassed = summary.totals.failed + summary.totals.errored;
  if (unpassed === 0) return;
  yield "\n## Cases that did not pass\n";
  let shown = 0;
  for await (const row of rows) {
    if (row.outcome !== "failed" && row.outcome !== "errored") continue;
    yield caseOf(row);
    if (++shown === MOST_CASES) break;
  }
  if (unpassed > shown)
    yield `\nThe \`html\` and \`csv\` reports have the other ${plural(unpassed - shown, "case")}.\n`;
};
