import { formatUnits, isWithheld } from "@tenure/claims";
import type { ClaimStatus, IslandStatus, Status } from "@tenure/runtime/queries";
import { type Cell, oneLine, table } from "../../shell/table.ts";

export type Age = (since: string) => string;

type Use = IslandStatus["use"][number];

/** The island with what is seen now laid over what the log says. A change that only this query saw has no `since`. */
export function asObserved(island: IslandStatus, { observed }: Status): IslandStatus {
  const seen = observed?.use?.filter((each) => each.island === island.id) ?? [];
  if (seen.length === 0) return island;
  const use = seen.map((now): Use => {
    const logged = island.use.find(({ unit }) => unit === now.unit);
    return { ...now, since: logged?.use === now.use && isWithheld(logged) === isWithheld(now) ? logged.since : "" };
  });
  const taken = new Set([...island.claims.flatMap(({ units }) => units), ...island.withdrawn.map(({ unit }) => unit)]);
  return { ...island, use, free: use.flatMap((each) => (taken.has(each.unit) || isWithheld(each) ? [] : each.unit)) };
}

/** How much of what a claim holds it really uses: `busy 2h`, `idle 40m`, `1 of 4 busy 5m`. */
export function usedBy(claim: ClaimStatus, island: IslandStatus, age: Age): Cell {
  const uses = island.use.filter(({ unit }) => claim.units.includes(unit));
  if (uses.length === 0) return "";
  const busy = uses.filter(({ use, foreign }) => use === "busy" && !foreign).length;
  if (busy === 0 && uses.some(isWithheld)) return { text: "unknown", style: "yellow" };
  const changes = [claim.since, ...uses.map(({ since }) => since)].sort();
  const lasted = changes.includes("") ? "" : ` ${age(changes.at(-1) ?? claim.since)}`;
  if (busy === uses.length) return `busy${lasted}`;
  return { text: `${busy === 0 ? "idle" : `${busy} of ${uses.length} busy`}${lasted}`, style: "yellow" };
}

export function unclaimedTable(islands: readonly IslandStatus[], age: Age): string | undefined {
  const rows = islands.flatMap(({ id, use }) =>
    use.flatMap(({ unit, since, foreign = [] }) => foreign.map((process) => ({ id, unit, since, ...process }))),
  );
  if (rows.length === 0) return undefined;
  return table<(typeof rows)[number]>(
    [
      { title: "UNCLAIMED USE", cell: ({ id, unit }) => ({ text: `${id}[${unit}]`, style: "yellow" }) },
      { title: "USER", cell: ({ user }) => user },
      { title: "FOR", cell: ({ since }) => since && age(since), alignRight: true },
      { title: "PID", cell: ({ pid }) => String(pid), alignRight: true },
      { title: "PROCESS", cell: ({ name }) => name, widest: 40 },
    ],
    rows,
  );
}

/** A line for each reason why some of an island's units are not on offer. */
export function whyWithheld({ id, use, withdrawn }: IslandStatus): string[] {
  const reasons = new Map([
    ...use.flatMap(({ unit, why }) => (why ? [[unit, `withheld: ${why}`] as const] : [])),
    ...withdrawn.map(({ unit, reason }) => [unit, `withdrawn: ${reason}`] as const),
  ]);
  return [...new Set(reasons.values())].map((reason) => {
    const units = [...reasons].flatMap(([unit, its]) => (its === reason ? unit : []));
    return oneLine(`${id}[${formatUnits(units)}] is ${reason}.`);
  });
}
