import { plural } from "@tenure/contracts";
import type { Replica } from "@tenure/evals/runs";
import { oneLine } from "../../shell/table.ts";

const LABEL_WIDTH = 48;

function lineOf({ target, replica, state, island, units = [], cases, preemptible }: Replica): string {
  const facts = [state === "waiting" ? "waiting for units" : state];
  if (island !== undefined) facts[0] += ` on ${island}, units ${units.join(",")}`;
  if (cases > 0) facts.push(plural(cases, "case"));
  if (preemptible) facts.push("pre-emptible");
  return `${oneLine(target, LABEL_WIDTH)} #${replica}: ${oneLine(facts.join(", "))}`;
}

/** A line for each replica, those with units first. Any past `most` lines are only counted. */
export function replicaLines(replicas: readonly Replica[], most: number): string[] {
  const sorted = replicas.toSorted((a, b) => Number(a.state === "waiting") - Number(b.state === "waiting"));
  if (sorted.length <= most) return sorted.map(lineOf);
  if (most < 1) return [];
  const rest = sorted.slice(most - 1);
  const counts = (["ready", "starting", "waiting"] as const).flatMap((state) => {
    const count = rest.filter((each) => each.state === state).length;
    return count > 0 ? `${count} ${state}` : [];
  });
  return [...sorted.slice(0, most - 1).map(lineOf), `${plural(rest.length, "more replica")}: ${counts.join(", ")}`];
}
