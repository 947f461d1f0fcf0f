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

/** Sums over samples, each of which has `score` in all from its `scored` trials. */
export interface ScoreSums {
  readonly samples: number;
  readonly scored: number;
  readonly score: number;
  readonly scoredSquared: number;
  readonly scoreSquared: number;
  readonly product: number;
}

export const NO_SCORES: ScoreSums = { samples: 0, scored: 0, score: 0, scoredSquared: 0, scoreSquared: 0, product: 0 };

export const withSample = (sums: ScoreSums, scored: number, score: number): ScoreSums => ({
  samples: sums.samples + Math.sign(scored),
  scored: sums.scored + scored,
  score: sums.score + score,
  scoredSquared: sums.scoredSquared + scored ** 2,
  scoreSquared: sums.scoreSquared + score ** 2,
  product: sums.product + scored * score,
});

/**
 * As `passRateInterval`, for scores from 0 to 1, which vary less than passes do. One more sample of the greatest
 * variance is counted in, so that equal scores leave a width.
 */
export function meanScoreInterval(sums: ScoreSums): [number, number] {
  const { samples, scored } = sums;
  const mean = sums.score / scored;
  const greatest = mean * (1 - mean);
  if (samples === 1 || greatest <= 0) return wilson(Math.min(1, Math.max(0, mean)), samples);
  const squares = sums.scoreSquared - 2 * mean * sums.product + mean ** 2 * sums.scoredSquared;
  const variance = (squares / scored ** 2 + greatest / samples ** 2) * (samples / (samples - 1));
  return wilson(mean, Math.max(samples, greatest / variance));
}

/** As `differenceInterval`, for scores: the pair that is added is as large as the usual difference, and not 1. */
export function scoreDifferenceInterval(pairs: number, sum: number, sumOfSquares: number): [number, number] | null {
  if (pairs < 2 || sumOfSquares === 0) return differenceInterval(pairs, sum, sumOfSquares);
  const mean = sum / pairs;
  const margin = Z * Math.sqrt((sumOfSquares * (1 + 1 / pairs) - sum * mean) / (pairs * (pairs - 1)));
  return [Math.max(-1, mean - margin), Math.min(1, mean + margin)];
}
