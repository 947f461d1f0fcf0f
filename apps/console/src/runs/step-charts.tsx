import type { Summary } from "@tenure/evals/results";
import type { Period } from "@tenure/projections";
import { shownStatus } from "@tenure/reports/standing";
import type { ReactNode } from "react";
import { useShownTime } from "../frame/api.ts";
import { share } from "../parts/format.ts";
import { across, ticksOf } from "../parts/ticks.ts";

/** A count that holds from each step until the next, and the times of some events beneath it. */
export interface Series {
  readonly name: string;
  readonly reading: string;
  readonly steps: readonly { readonly time: string; readonly value: number }[];
  readonly ticks: readonly string[];
}

const MOST_TICKS = 5;
/** So that a value that was set at the very end, or never moved, can be seen. */
const LEAST_TAIL_MS = 1000;

/** Drawn in a box 100 wide and as high as the highest value. */
function Chart({ name, reading, steps, ticks, period }: Series & { readonly period: Period }): ReactNode {
  const x = (time: string): string => (100 * across(period, Date.parse(time))).toFixed(2);
  const highest = Math.max(1, ...steps.map(({ value }) => value));
  const [first] = steps;
  const path = steps.map(({ time, value }) => `H${x(time)}V${highest - value}`).join("");
  return (
    <figure className="provider">
      <figcaption>
        <b className="whole-name">{name}</b> <small>{reading}</small>
      </figcaption>
      <small className="ends" aria-hidden="true">
        <span>{highest}</span>
        <span>0</span>
      </small>
      <svg
        viewBox={`0 0 100 ${highest}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Over time, at most ${highest}`}
      >
        {first && <path className="area" d={`M${x(first.time)} ${highest}${path}H100V${highest}z`} />}
        {first && <path className="limit" d={`M${x(first.time)} ${highest - first.value}${path}H100`} />}
      </svg>
      <svg className="refusals" viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">
        <path d={ticks.map((time) => `M${x(time)} 0v1`).join("")} />
      </svg>
    </figure>
  );
}

/** Several series over one period, which reaches to the present while the run is going. */
export function StepCharts({
  series,
  summary,
}: {
  readonly series: readonly Series[];
  readonly summary: Summary;
}): ReactNode {
  const shown = useShownTime();
  const times = series.flatMap(({ steps }) =>
    [steps[0], steps.at(-1)].flatMap((step) => (step ? Date.parse(step.time) : [])),
  );
  const latest = Math.max(...times) + LEAST_TAIL_MS;
  const period = {
    from: Math.min(...times),
    to: shownStatus(summary) === "running" ? Math.max(latest, shown) : latest,
  };
  return (
    <div className="padded providers">
      {series.map((each) => (
        <Chart key={each.name} {...each} period={period} />
      ))}
      <div className="scale" aria-hidden="true">
        {ticksOf(period, MOST_TICKS).map(({ time, label }) => (
          <small key={time} style={{ left: share(across(period, time)) }}>
            {label}
          </small>
        ))}
      </div>
    </div>
  );
}
