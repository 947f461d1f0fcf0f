import { plural } from "@tenure/contracts";
import { type CaseRow, formatParams, Outcome, type Summary } from "@tenure/evals/results";
import { type Markup, markup } from "../markup.ts";
import { causeOf, dollars, grouped, sectionsOf, variantOf } from "../wording.ts";
import type { CaseRows } from "../writer.ts";

/** These keep the page small enough for a browser. Each outcome has its own count, so passes crowd out no failure. */
const MOST_CASES_PER_OUTCOME = 10_000;
/** Texts are abridged much further once the page has passed `ROOMY_PAGE_CHARACTERS`. */
const TEXT_CHARACTERS = { roomy: 50_000, tight: 1500 };
const ROOMY_PAGE_CHARACTERS = 20_000_000;
const GIST_CHARACTERS = 160;

const OUTCOMES = Object.keys(Outcome.keys) as Outcome[];

function filter(name: string, label: string, values: readonly string[]): Markup {
  const distinct = [...new Set(values)];
  const options = distinct.map((value) => markup`<option value="${value}">${value}</option>`);
  return markup`<select name="${name}" aria-label="${label}"${distinct.length < 2 && markup` hidden`}><option value="">Any ${label.toLowerCase()}</option>${options}</select>`;
}

function filters({ results, totals }: Summary): Markup {
  const outcomes = OUTCOMES.filter((outcome) => totals[outcome] > 0);
  const evals = results.map((result) => result.eval);
  const targets = results.map(({ target }) => target);
  const axisValues = results.map(({ params }) => formatParams(params));
  return markup`<div id="filters" role="search">
<input type="search" aria-label="Search" placeholder="Search prompts, responses, reasons and tags">
${filter("outcome", "Outcome", outcomes)}${filter("eval", "Eval", evals)}${filter("target", "Target", targets)}
${filter("params", "Axis value", axisValues)}<output class="quiet"></output></div>`;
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
  const sections = sectionsOf(row, room).map(([heading, text]) => markup`<dt>${heading}</dt><dd>${text}</dd>`);
  return markup`<details class="case" data-outcome="${outcome}" data-eval="${row.eval}" data-sample="${sample}" data-target="${target}" data-params="${formatParams(row.params)}" data-trial="${trial}">
<summary><span class="badge ${outcome}">${outcome}</span> <span>${row.eval}/${sample}${trial > 0 && markup` <small>#${trial}</small>`}</span> <span>${variantOf(row)}</span> <span class="quiet">${gist}</span></summary>
<dl>${sections}</dl><p class="quiet">${factsOf(row).join(" · ")}</p></details>\n`;
}

export async function* casesSection(summary: Summary, rows: CaseRows): AsyncGenerator<Markup> {
  yield markup`<section id="cases"><h2>Cases</h2>${filters(summary)}<div id="list" class="card">\n`;
  const seen = { passed: 0, failed: 0, errored: 0, skipped: 0 };
  let written = 0;
  for await (const row of rows) {
    if (++seen[row.outcome] > MOST_CASES_PER_OUTCOME) continue;
    const entry = caseOf(row, written < ROOMY_PAGE_CHARACTERS ? TEXT_CHARACTERS.roomy : TEXT_CHARACTERS.tight);
    written += entry.source.length;
    yield entry;
  }
  const omissions = OUTCOMES.filter((outcome) => seen[outcome] > MOST_CASES_PER_OUTCOME).map(
    (outcome) =>
      markup`<p class="caveat">This page lists ${grouped(MOST_CASES_PER_OUTCOME)} of the ${grouped(seen[outcome])} ${outcome} cases. The csv and jsonl reports have them all.</p>`,
  );
  yield markup`</div><button id="more" hidden>Show more</button>${omissions}</section>\n`;
}
