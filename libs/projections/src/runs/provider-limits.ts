import { Amount, Count, PositiveCount, type Recorded, struct } from "@tenure/contracts";
import type { RunEvent } from "@tenure/evals/runs";

import * as t from "io-ts";

/** `refused` counts the provider's rate-limit refusals since the run began. */
const LimitPoint = struct(
  { time: t.string, limit: PositiveCount, refused: Count },
  { perSecond: Amount, auto: t.boolean, servers: PositiveCount },
);
type LimitPoint = t.TypeOf<typeof LimitPoint>;

/** How one provider's limit moved during a run. `failed` counts its other failed attempts. */
export const ProviderHistory = t.type({
  provider: t.string,
  refused: Count,
  failed: Count,
  points: t.readonlyArray(LimitPoint),
});
export type ProviderHistory = t.TypeOf<typeof ProviderHistory>;

const MOST_POINTS = 1000;

/** It keeps an even share of the points, and always the latest. */
interface Series {
  refused: number;
  failed: number;
  latest?: LimitPoint;
  kept: LimitPoint[];
  seen: number;
  stride: number;
}

export type Providers = Map<string, Series>;

function addPoint(series: Series, point: LimitPoint): void {
  series.latest = point;
  if (series.seen++ % series.stride === 0) series.kept.push(point);
  if (series.kept.length < MOST_POINTS) return;
  series.kept = series.kept.filter((_, index) => index % 2 === 0);
  series.stride *= 2;
}

export function noteProvider(providers: Providers, { type, data, recordedAt }: Recorded<RunEvent>): void {
  if (type !== "LimitChanged" && type !== "AttemptFailed") return;
  const series = providers.get(data.provider) ?? { refused: 0, failed: 0, kept: [], seen: 0, stride: 1 };
  const time = new Date(recordedAt).toISOString();
  providers.set(data.provider, series);
  if (type === "LimitChanged") {
    const { limit, perSecond, auto, servers } = data;
    addPoint(series, { time, limit, perSecond, auto, servers, refused: series.refused });
  } else if (data.kind === "rate-limited") {
    series.refused += 1;
    if (series.latest) addPoint(series, { ...series.latest, time, refused: series.refused });
  } else {
    series.failed += 1;
  }
}

export const providerHistoriesOf = (providers: Providers): ProviderHistory[] =>
  [...providers].map(([provider, { refused, failed, kept, latest }]) => ({
    provider,
    refused,
    failed,
    points: latest === undefined || latest === kept.at(-1) ? [...kept] : [...kept, latest],
  }));
