/** The 97.5th percentile of the standard normal distribution. */
const Z = 1.959963984540054;

/** `samples` samples, each of which passed `passed` of its `scored` trials. */
export interface Cluster {
  readonly scored: number;
  readonly passed: number;
  readonly samples: number;
}

export const sumOver = (clusters: readonly Cluster[], each: (cluster: Cluster) => number): number =>
  clusters.reduce((sum, cluster) => sum + cluster.samples * each(cluster), 0);

function wilson(rate: number, size: number): [number, number] {
  const weight = Z ** 2 / size;
  const centre = (rate + weight / 2) / (1 + weight);
  const margin = (Z * Math.sqrt((rate * (1 - rate) + weight / 4) / size)) / (1 + weight);
  return [rate === 0 ? 0 : centre - margin, rate === 1 ? 1 : centre + margin];
}

/**
 * Wilson's 95% interval at the effective sample size that the cluster-robust variance implies. That size stays
 * between the number of samples and the number of trials, so repeating identical trials narrows nothing.
 */
export function passRateInterval(clusters: readonly Cluster[]): [number, number] | null {
  const trials = sumOver(clusters, ({ scored }) => scored);
  if (trials === 0) return null;
  const samples = sumOver(clusters, () => 1);
  const rate = sumOver(clusters, ({ passed }) => passed) / trials;
  if (samples === 1 || rate === 0 || rate === 1) return wilson(rate, samples);
  const squares = sumOver(clusters, ({ passed, scored }) => (passed - rate * scored) ** 2);
  const variance = ((samples / (samples - 1)) * squares) / trials ** 2;
  return wilson(rate, Math.min(trials, Math.max(samples, (rate * (1 - rate)) / variance)));
}

/**
 * Agresti and Min's 95% interval for a mean of paired differences from -1 to 1. It adds half a pair to each cell of
 * the two-by-two table, so that it keeps a width when no pair differs.
 */
export function differenceInterval(pairs: number, sum: number, sumOfSquares: number): [number, number] | null {
  if (pairs === 0) return null;
  const size = pairs + 2;
  const mean = sum / size;
  const margin = Z * Math.sqrt(((sumOfSquares + 1) / size - mean ** 2) / size);
  return [Math.max(-1, mean - margin), Math.min(1, mean + margin)];
}
