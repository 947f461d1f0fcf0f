import { plural } from "@tenure/contracts";
import { type CaseRow, formatParams, Outcome, type Summary } from "@tenure/evals/results";
import { type Markup, markup } from "../markup.ts";
import { abridged, causeOf, dollars, grouped, sectionsOf, variantOf } from "../wording.ts";
import type { CaseRows } from "../writer.ts";

/** These keep the page small enough for a browser. */
const MOST_CASES = 20_000;
/** Texts are abridged much further once the passes, or the other cases, have taken `ROOMY_CHARACTERS`. */
const TEXT_CHARACTERS = { roomy: 50_000, tight: 1500 };
const ROOMY_CHARACTERS = { passes: 5_000_000, others: 15_000_000 };
const GIST_CHARACTERS = 160;

const OUTCOMES = Object.keys(Outcome.keys) as Outcome[];

function filter(name: string, label: string, values: readonly string[]): Markup {
  const distinct = [...new Set(values)];
  const options = distinct.map((value) => markup`<option value="${value}">${value}</option>`);
  return markup`<select name="${name}" autocomplete="off" aria-label="${label}"${distinct.length < 2 && markup` hidden`}><option value="">Any ${label.toLowerCase()}</option>${options}</select>`;
}

function filters({ results, totals }: Summary): Markup {
  const outcomes = OUTCOMES.filter((outcome) => totals[outcome] > 0);
  const evals = results.map((result) => result.eval);
  const targets = results.map(({ target }) => target);
  const axisValues = results.map(({ params }) => formatParams(params));
  const groups = results.flatMap((result) => result.groups ?? []).map(({ group }) => group);
  return markup`<div id="filters" role="search">
<input type="search" name="search" autocomplete="off" aria-label="Search" placeholder="Search prompts, responses, reasons and tags">
${filter("outcome", "Outcome", outcomes)}${filter("eval", "Eval", evals)}${filter("target", "Target", targets)}
${filter("params", "Axis value", axisValues)}${filter("group", "Group", groups)}<output class="quiet"></output></div>`;
}

function factsOf({ key, attempts, latencyMs, usage, costUsd, finishReason, tags, claim }: CaseRow): string[] {
  return [
    key,
    attempts > 1 && plural(attempts, "attempt"),
    latencyMs && `${grouped(Math.round(latencyMs))} ms`,
    usage && `${grouped(usage.inputTokens)} tokens in, ${grouped(usage.outputTokens)} out`,
    costUsd && dollars(costUsd),
    finishReason && `finish reason ${finishReason}`,
    tags?.length && `tags ${tags.join(", ")}`,
    claim && `claim ${claim}`,
  ].filter((fact) => typeof fact === "string");
}

function caseOf(row: CaseRow, room: number): Markup {
  const { outcome, sample, target, trial } = row;
  const gist = (causeOf(row) ?? row.response ?? "").slice(0, GIST_CHARACTERS);
  const texts = sectionsOf(row, Number.POSITIVE_INFINITY);
  const sections = texts.map(
    ([heading, text]) => markup`<dt>${heading}</dt><dd tabindex="0">${abridged(text, room)}</dd>`,
  );
  const isAbridged = texts.some(([, text]) => text.length > room);
  return markup`<details class="case" data-outcome="${outcome}" data-eval="${row.eval}" data-sample="${sample}" data-target="${target}" data-params="${formatParams(row.params)}" data-group="${row.group}" data-trial="${trial}"${isAbridged && markup` data-abridged="true"`}>
<summary><span class="badge ${outcome}">${outcome}</span> <span>${row.eval}/${sample}${trial > 0 && markup` <small>#${trial}</small>`}</span> <span>${variantOf(row)}</span> <span class="quiet">${gist}</span></summary>
<dl>${sections}</dl><p class="quiet">${factsOf(row).join(" · ")}</p></details>\n`;
}

/** How many cases of each outcome are listed. Errors leave half of the room to failures, and passes get what both leave. */
function roomFor({ totals }: Summary): Record<Outcome, number> {
  const errored = Math.max(MOST_CASES / 2, MOST_CASES - totals.failed);
  const failed = MOST_CASES - Math.min(totals.errored, errored);
  const passed = Math.max(0, failed - totals.failed);
  return { errored, failed, passed, skipped: Math.max(0, passed - totals.passed) };
}

export async function* casesSection(summary: Summary, rows: CaseRows): AsyncGenerator<Markup> {
  const room = roomFor(summary);
  const omissions = OUTCOMES.filter((outcome) => summary.totals[outcome] > room[outcome]).map(
    (outcome) => `${grouped(room[outcome])} of the ${grouped(summary.totals[outcome])} ${outcome} cases`,
  );
  const caveat = markup`<p class="caveat">This page lists ${omissions.join(", and ")}. The csv and jsonl reports have them all.</p>`;
  yield markup`<section id="cases"><h2>Cases</h2>${omissions.length > 0 && caveat}${filters(summary)}<div id="list" class="card">\n`;
  const written = { passes: 0, others: 0 };
  for await (const row of rows) {
    if (room[row.outcome]-- <= 0) continue;
    const kind = row.outcome === "passed" ? "passes" : "others";
    const entry = caseOf(row, written[kind] < ROOMY_CHARACTERS[kind] ? TEXT_CHARACTERS.roomy : TEXT_CHARACTERS.tight);
    written[kind] += entry.source.length;
    yield entry;
  }
  yield markup`</div><button id="more" hidden>Show more</button></section>\n`;
}
