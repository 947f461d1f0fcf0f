import type { Result, Summary } from "@tenure/evals/results";
import { type Markup, markup } from "../markup.ts";
import { unrankedOf, unscoredOf } from "../standing.ts";
import { gradeOf, metricsOf, percent, range, variantOf } from "../wording.ts";
import { groupedBy } from "./grouping.ts";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

const x = (share: number): string => `${(share * 100).toFixed(2)}%`;

function marks({ passRate, interval }: Result): Markup {
  if (passRate === null || interval === null) return markup``;
  const [low, high] = interval.map(x);
  return markup`<rect class="bar" y="5" width="${x(passRate)}" height="18" rx="3"/>
<line class="interval" x1="${low}" x2="${high}" y1="14" y2="14"/>
${[low, high].map((end) => markup`<line class="cap" x1="${end}" x2="${end}" y1="9" y2="19"/>`)}`;
}

function bar(result: Result, summary: Summary): Markup {
  const { passRate, interval, threshold = summary.threshold } = result;
  const name = markup`<span class="name">${variantOf(result)}</span>`;
  const unranked = unrankedOf(result, summary);
  if (unranked)
    return markup`${name}<span class="unranked">${unranked}</span><span class="quiet">${percent(passRate)}</span>\n`;
  const rule = (kind: string, share: number): Markup =>
    markup`<line class="${kind}" x1="${x(share)}" x2="${x(share)}" y2="28"/>`;
  const reading = passRate === null ? "no scored cases" : range(interval);
  const grade = [...unscoredOf(result, summary), gradeOf(result), ...metricsOf(result)].filter(Boolean).join(" · ");
  return markup`${name}
<svg height="28" role="img" aria-label="${percent(passRate)}, ${reading}">${TICKS.map((tick) => rule("tick", tick))}
${marks(result)}${threshold !== undefined && rule("threshold", threshold)}</svg>
<b>${percent(passRate)}</b><span class="quiet reading">${reading}</span>${grade && markup`<small class="quiet grade">${grade}</small>`}\n`;
}

/** A bar for each result, under its eval. */
export function chart(summary: Summary): Markup {
  const { results, threshold } = summary;
  const evals = [...groupedBy(results, (result) => result.eval)].map(
    ([name, own]) => markup`<h3>${name}</h3>${own.map((result) => bar(result, summary))}`,
  );
  const labels = TICKS.map((tick) => markup`<text x="${x(tick)}" y="15">${tick * 100}%</text>`);
  return markup`<div class="card chart">${evals}<svg class="axis" height="20" aria-hidden="true">${labels}</svg>
${threshold !== undefined && markup`<p class="quiet">The dashed line is the threshold, ${percent(threshold)}, for each target over all its evals that have none of their own.</p>`}</div>`;
}
