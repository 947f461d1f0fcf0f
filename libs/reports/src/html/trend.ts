import { formatParams, type Result, type Summary } from "@tenure/evals/results";
import { type Markup, markup } from "../markup.ts";
import { unrankedOf } from "../standing.ts";
import { percent, range, variantOf } from "../wording.ts";
import { groupedBy } from "./grouping.ts";

const [WIDTH, HEIGHT, MARGIN] = [960, 260, 48];
const COLOURS = ["#2563c9", "#d1600a", "#17903a", "#b4238c", "#8a7500", "#008c95"];
const MOST_LABELS = 8;

/** Each value's place from 0 to 1: by the last number in it, as in `step-2000`, or else in the suite's order. */
function placesOf(values: readonly string[]): Map<string, number> {
  const numbers = values.map((value) => Number(value.match(/(^-)?\d+(\.\d+)?(e-?\d+)?/g)?.at(-1)));
  const places =
    numbers.every(Number.isFinite) && new Set(numbers).size === values.length ? numbers : [...values.keys()];
  const [least, most] = [Math.min(...places), Math.max(...places)];
  const placed = values.map((value, index) => [value, ((places[index] ?? 0) - least) / (most - least)] as const);
  return new Map(placed.sort(([, a], [, b]) => a - b));
}

/** The axis with the most values. One whose values hold spaces is of prompts, which have no order. */
function trendAxis(results: readonly Result[]): { axis: string; values: string[] } | undefined {
  return Object.keys(results[0]?.params ?? {})
    .map((axis) => ({ axis, values: [...new Set(results.map(({ params }) => String(params[axis])))] }))
    .filter(({ values }) => values.length > 1 && values.length <= 1000 && !values.some((value) => /\s/.test(value)))
    .sort((a, b) => b.values.length - a.values.length)[0];
}

function plot(results: readonly Result[], summary: Summary): Markup | undefined {
  const found = trendAxis(results);
  if (!found) return undefined;
  const places = placesOf(found.values);
  const x = (value: unknown): number =>
    Math.round(2 * MARGIN + (places.get(String(value)) ?? 0) * (WIDTH - 4 * MARGIN));
  const y = (rate: number): number => Math.round(10 + (1 - rate) * (HEIGHT - MARGIN));
  const nameOf = ({ target, params: { [found.axis]: _, ...params } }: Result): string => variantOf({ target, params });
  const series = [...groupedBy(results, nameOf)].map(([name, own], index) => {
    const points = own
      .filter((result) => !unrankedOf(result, summary))
      .flatMap(({ params, passRate, interval }) =>
        passRate === null || interval === null ? [] : [{ params, passRate, interval, at: x(params[found.axis]) }],
      )
      .sort((a, b) => a.at - b.at);
    const marks = points.map(
      ({ params, passRate, interval, at }) =>
        markup`<g><title>${formatParams(params)}: ${percent(passRate)}, ${range(interval)}</title><path d="M${at} ${y(interval[0])}V${y(interval[1])}"/><circle cx="${at}" cy="${y(passRate)}" r="4"/></g>`,
    );
    const colour = COLOURS[index % COLOURS.length];
    const line = points.map(({ at, passRate }) => `${at},${y(passRate)}`).join(" ");
    return {
      marks: markup`<g class="series" style="color:${colour}"><polyline points="${line}"/>${marks}</g>`,
      legend: markup`<span><b style="color:${colour}">●</b> ${name}</span> `,
    };
  });
  const rules = [0, 0.25, 0.5, 0.75, 1].map(
    (rate) =>
      markup`<path class="tick" d="M${MARGIN} ${y(rate)}H${WIDTH}"/><text x="20" y="${y(rate) + 4}">${rate * 100}%</text>`,
  );
  const labels: Markup[] = [];
  let free = 0;
  for (const value of places.keys()) {
    if (x(value) < free) continue;
    free = x(value) + WIDTH / (MOST_LABELS + 1);
    labels.push(
      markup`<text x="${x(value)}" y="${HEIGHT - 16}">${value.length > 16 ? `…${value.slice(-15)}` : value}</text>`,
    );
  }
  const leftOut = results.filter((result) => unrankedOf(result, summary)).map(variantOf);
  return markup`<div class="card trend" tabindex="0"><h3>${results[0]?.eval} by ${found.axis}</h3>
<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Pass rate by ${found.axis}">${rules}${labels}${series.map(({ marks }) => marks)}</svg>
<p>${series.map(({ legend }) => legend)}</p>
${leftOut.length > 0 && markup`<p class="unranked">Not drawn, with too few cases scored: ${leftOut.join("; ")}</p>`}</div>`;
}

/** For each eval, its pass rates along an axis such as checkpoints. */
export function trendSection(summary: Summary): Markup | false {
  const plots = [...groupedBy(summary.results, (result) => result.eval).values()].flatMap(
    (own) => plot(own, summary) ?? [],
  );
  return (
    plots.length > 0 && markup`<section id="trend"><h2>Trend <small>with 95% intervals</small></h2>${plots}</section>\n`
  );
}
