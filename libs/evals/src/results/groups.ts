import { compareText } from "@tenure/contracts";
import { type Cluster, passRateInterval } from "../statistics/index.ts";
import type { Result } from "./summary.ts";

/** The scored trials of one sample. */
type Marks = Pick<Cluster, "scored" | "passed">;

/** Samples, counted by how many of their trials were scored and passed, which is all that an interval needs. */
export type Clusters = Map<string, Cluster>;

export function countSample(clusters: Clusters, { scored, passed }: Marks): void {
  const shape = `${passed}/${scored}`;
  if (scored > 0) clusters.set(shape, { scored, passed, samples: (clusters.get(shape)?.samples ?? 0) + 1 });
}

/** With the samples whose trials are not all in yet. */
export function clustersWith(closed: Clusters | undefined, open: Iterable<Marks>): Cluster[] {
  const all = new Map(closed);
  for (const marks of open) countSample(all, marks);
  return [...all.values()].sort((a, b) => a.scored - b.scored || a.passed - b.passed);
}

/** The pass rate of each value of an eval's `groupBy`. */
export function groupResults(
  closed: ReadonlyMap<string, Clusters>,
  open: readonly (Marks & { readonly group: string | undefined })[],
): Pick<Result, "groups" | "macroPassRate"> {
  const names = new Set([...closed.keys(), ...open.flatMap(({ group }) => group ?? [])]);
  const groups = [...names].sort(compareText).flatMap((group) => {
    const clusters = clustersWith(
      closed.get(group),
      open.filter((marks) => marks.group === group),
    );
    const total = (count: keyof Marks): number => clusters.reduce((sum, each) => sum + each[count] * each.samples, 0);
    const [cases, passed, interval] = [total("scored"), total("passed"), passRateInterval(clusters)];
    return interval ? [{ group, cases, passed, passRate: passed / cases, interval }] : [];
  });
  if (groups.length === 0) return {};
  return { groups, macroPassRate: groups.reduce((sum, { passRate }) => sum + passRate, 0) / groups.length };
}
