import { formatParams, groupId, type Result, type Summary } from "@tenure/evals/results";
import { type Markup, markup } from "../markup.ts";
import { NOT_RANKED, unrankedOf } from "../standing.ts";
import { endingsOf, grouped, NO_FIGURE, percent, variantOf } from "../wording.ts";
import { groupedBy } from "./grouping.ts";

function cell(result: Result | undefined, summary: Summary): Markup {
  if (result === undefined) return markup`<td>${NO_FIGURE}</td>`;
  const { passRate, passed, failed, target, params } = result;
  const unscored = (["errored", "skipped", "pending"] as const).filter((name) => result[name] > 0);
  const isUnranked = unrankedOf(result, summary) !== undefined;
  const counts = [
    ...(isUnranked ? [NOT_RANKED] : []),
    ...(passRate === null ? [] : [`${grouped(passed)} of ${grouped(passed + failed)}`]),
    ...unscored.map((name) => `${grouped(result[name])} ${name}`),
    ...endingsOf(result),
  ];
  const score = isUnranked ? percent(passRate) : markup`<b>${percent(passRate)}</b>`;
  return markup`<td><a href="#cases" style="--rate: ${isUnranked ? 0 : (passRate ?? 0)}" data-eval="${result.eval}" data-target="${target}" data-params="${formatParams(params)}">${score} <small>${counts.join(" · ")}</small></a></td>`;
}

/** A row for each target at each value of the axes, and a column for each eval. */
export function grid(summary: Summary): Markup {
  const { results } = summary;
  const evals = [...new Set(results.map((result) => result.eval))];
  const rows = [...groupedBy(results, ({ target, params }) => groupId([target], params)).values()].map((own) => {
    const byEval = new Map(own.map((result) => [result.eval, result]));
    return markup`<tr><th scope="row">${variantOf(own[0])}</th>${evals.map((name) => cell(byEval.get(name), summary))}</tr>\n`;
  });
  const head = evals.map((name) => markup`<th scope="col">${name}</th>`);
  return markup`<div class="card"><table class="grid"><thead><tr><td></td>${head}</tr></thead><tbody>${rows}</tbody></table></div>`;
}
