import type { PlacedRow } from "@tenure/contracts";
import { isAskedFor, type Snapshot, type SnapshotCache } from "@tenure/log";

/** One user's snapshots, which outlive each of their processes. */
export function memoryCache(): SnapshotCache {
  const projections = new Map<string, { snapshots: Snapshot[]; rows: PlacedRow[] }>();
  const latestOf = (name: string): number => projections.get(name)?.snapshots.at(-1)?.position ?? 0;
  return {
    load(name, at = { position: Number.POSITIVE_INFINITY }) {
      const isNotAfter = (each: Snapshot): boolean =>
        "time" in at ? each.recordedAt <= at.time : each.position <= at.position;
      return projections.get(name)?.snapshots.findLast(isNotAfter)?.bytes;
    },
    save(name, snapshot, rows, since) {
      if (latestOf(name) < since) return false;
      const kept = projections.get(name) ?? { snapshots: [], rows: [] };
      kept.snapshots = [...kept.snapshots, snapshot].sort((a, b) => a.position - b.position);
      kept.rows = [...kept.rows, ...rows].sort((a, b) => a.position - b.position);
      projections.set(name, kept);
      return true;
    },
    rows(name, query, through) {
      const rows = projections.get(name)?.rows ?? [];
      const wanted = rows.filter((row) => isAskedFor(row, query) && row.position <= through);
      return [...new Map(wanted.map((row) => [row.key, row])).values()];
    },
    forget: (name) => void projections.delete(name),
    close() {},
  };
}
