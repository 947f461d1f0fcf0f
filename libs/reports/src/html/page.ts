import { createHash } from "node:crypto";
import type { Summary } from "@tenure/evals/results";
import { Markup, markup } from "../markup.ts";
import { caveatsOf, shownStatus } from "../standing.ts";
import { groupsTable, resultsTable, type Table, targetsTable } from "../tables.ts";
import { headline, titleOf } from "../wording.ts";
import type { Writer } from "../writer.ts";
import { casesSection } from "./cases.ts";
import { chart } from "./chart.ts";
import { grid } from "./grid.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";
import { trendSection } from "./trend.ts";

/** The browser itself then refuses any request, and any script but the page's own. */
function contentPolicy(): string {
  const hash = createHash("sha256").update(SCRIPT).digest("base64");
  return `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'; base-uri 'none'`;
}

function table({ columns, rows }: Table): Markup {
  const kinds = columns.map(({ numeric }) => (numeric ? "figure" : "label"));
  const head = columns.map(({ title }, index) => markup`<th class="${kinds[index]}">${title}</th>`);
  const body = rows.map(
    (cells) => markup`<tr>${cells.map((cell, index) => markup`<td class="${kinds[index]}">${cell}</td>`)}</tr>\n`,
  );
  return markup`<div class="card" tabindex="0"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function header(summary: Summary): Markup {
  const { run, startedAt } = summary;
  const status = shownStatus(summary);
  const started = startedAt && ` · started ${startedAt.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC")}`;
  return markup`<header>
<h1>${titleOf(summary)} <span class="badge ${status}">${status}</span></h1>
<p>${headline(summary)}</p>
<p class="quiet">Tenure run ${run}${started}</p>
${caveatsOf(summary).map((caveat) => markup`<p class="caveat">${caveat}</p>`)}
</header>`;
}

function groupsSection(summary: Summary): Markup | false {
  const groups = groupsTable(summary);
  return groups.rows.length > 0 && markup`<section id="groups"><h2>Groups</h2>${table(groups)}</section>\n`;
}

/** One page that needs nothing else. It can be read without its script, which only sorts and filters the cases. */
export const writeHtml: Writer = async function* (summary, rows) {
  yield markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentPolicy()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${titleOf(summary)} · Tenure</title>
<link rel="icon" href="data:,">
<style>${new Markup(STYLE)}</style>
<script>${new Markup(SCRIPT)}</script>
</head>
<body>
${header(summary)}
<main>
${trendSection(summary)}<section id="chart"><h2>Pass rates <small>with 95% intervals</small></h2>${chart(summary)}</section>
<section id="grid"><h2>Targets by eval <small>choose a cell to see its cases</small></h2>${grid(summary)}</section>
${groupsSection(summary)}<section id="targets"><h2>Totals</h2>${table(targetsTable(summary))}
<details><summary>Every result, with its counts and times</summary>${table(resultsTable(summary))}</details></section>
`.source;
  for await (const part of casesSection(summary, rows)) yield part.source;
  yield "</main>\n</body>\n</html>\n";
};
