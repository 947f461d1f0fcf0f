import { type Cluster, sumOver } from "./intervals.ts";

/** 1 - C(scored - passed, k) / C(scored, k), as a product that cannot overflow. */
function chanceOfAPass({ scored, passed }: Cluster, k: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < k && allFail > 0; drawn++) allFail *= (scored - passed - drawn) / (scored - drawn);
  return 1 - allFail;
}

/** The unbiased estimate of pass@k, over the samples with at least k scored trials. */
export function passAtK(clusters: readonly Cluster[], k: number): number | null {
  const enough = clusters.filter(({ scored }) => scored >= k);
  if (enough.length === 0) return null;
  return sumOver(enough, (cluster) => chanceOfAPass(cluster, k)) / sumOver(enough, () => 1);
}
