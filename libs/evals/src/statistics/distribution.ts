/** Measurements kept to three significant digits, so that millions take a few thousand counters. */
export interface Distribution {
  readonly counts: Map<number, number>;
  size: number;
  sum: number;
}

export const newDistribution = (): Distribution => ({ counts: new Map(), size: 0, sum: 0 });

/** `times` is -1 to take a measurement back. */
export function measure(distribution: Distribution, value: number, times = 1): void {
  const rounded = Number(value.toPrecision(3));
  distribution.counts.set(rounded, (distribution.counts.get(rounded) ?? 0) + times);
  distribution.size += times;
  distribution.sum += value * times;
}

/** The percentiles are by nearest rank. */
export function averagesOf({
  counts,
  size,
  sum,
}: Distribution): { mean: number; p50: number; p95: number } | undefined {
  if (size === 0) return undefined;
  const ascending = [...counts].sort(([a], [b]) => a - b);
  const percentile = (percent: number): number => {
    let rank = Math.ceil((percent * size) / 100);
    for (const [value, count] of ascending) {
      rank -= count;
      if (rank <= 0) return value;
    }
    return 0;
  };
  return { mean: Number((Math.max(0, sum) / size).toPrecision(6)), p50: percentile(50), p95: percentile(95) };
}
