import { formatParams, type Interval, type Result, type Summary } from "@tenure/evals/results";
import { unrankedOf, unscoredOf } from "@tenure/reports/standing";
import { endingsOf, gradeOf, metricsOf, percent, range, variantOf } from "@tenure/reports/wording";
import { Fragment, type ReactNode } from "react";
import { type Changes, Link } from "../frame/address.tsx";
import { share } from "../parts/format.ts";
import { Card } from "../parts/parts.tsx";
import { showCases } from "./links.ts";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** An interval whose ends are shares of its track. */
export const Whisker = ({ ends: [low, high] }: { readonly ends: Interval }): ReactNode => (
  <i className="whisker" style={{ left: share(low), width: share(high - low) }} />
);

export const casesOf = ({ eval: name, target, params }: Result): Changes => ({
  eval: name,
  target,
  params: formatParams(params),
});

/** A result that is not ranked gets no bar, since the eye would rank it. */
function Score({ result, summary }: { readonly result: Result; readonly summary: Summary }): ReactNode {
  const { passRate, interval, passAtK = {}, threshold = summary.threshold } = result;
  const unranked = unrankedOf(result, summary);
  if (unranked) {
    return (
      <>
        <span className="warn">{unranked}</span>
        <span className="number quiet">{percent(passRate)}</span>
      </>
    );
  }
  const unscored = unscoredOf(result, summary).join(", ");
  const chances = Object.entries(passAtK)
    .slice(-1)
    .map(([k, chance]) => `pass@${k} ${percent(chance)}`);
  const remarks = [gradeOf(result), ...chances, ...metricsOf(result), ...endingsOf(result)].filter(Boolean).join(" · ");
  return (
    <>
      <div className="track">
        {passRate !== null && <i className="rate" style={{ width: share(passRate) }} />}
        {!!threshold && <i className="threshold" style={{ left: share(threshold) }} />}
        {interval && <Whisker ends={interval} />}
      </div>
      <b className="number">{percent(passRate)}</b>
      <small className="number range">{interval ? range(interval) : "none scored"}</small>
      {(unscored || remarks) && (
        <small className="remarks">
          <span className="warn">{unscored}</span>
          {unscored && remarks && " · "}
          {remarks}
        </small>
      )}
    </>
  );
}

export function Scores(summary: Summary): ReactNode {
  const { results, threshold } = summary;
  const key = `95% intervals${!threshold ? "" : `; dashed, the threshold of ${percent(threshold)}`}`;
  return (
    <Card title="Scores" tools={<small>{key}</small>}>
      <div className="scores">
        {results.map((result, index) => (
          <Fragment key={`${result.eval} ${variantOf(result)}`}>
            {result.eval !== results[index - 1]?.eval && <h3>{result.eval}</h3>}
            <Link className="whole-name" title="Show these cases" {...showCases(casesOf(result))}>
              {variantOf(result)}
            </Link>
            <Score result={result} summary={summary} />
          </Fragment>
        ))}
        <div className="scale" aria-hidden="true">
          {TICKS.map((tick) => (
            <small key={tick} style={{ left: share(tick) }}>
              {100 * tick}%
            </small>
          ))}
        </div>
      </div>
    </Card>
  );
}
