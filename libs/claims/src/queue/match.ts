import { compareText, type Needs, type Policy, type Waiter } from "@tenure/contracts";
import { asksByTag, isForDisplay, workTogether } from "../gpus/fitness.ts";
import type { Host } from "../host/state.ts";
import type { Inventory, Unit } from "../island/events.ts";
import type { Island } from "../island/state.ts";
import { freeUnits, unitsOnOffer } from "../island/units.ts";
import { hasRoom } from "./host-budget.ts";
import { type Figures, NO_FIGURES } from "./topology.ts";

/** The capability, topology and reservation folds, by id. */
export interface Fleet {
  readonly hosts: ReadonlyMap<string, Host>;
  readonly islands: ReadonlyMap<string, Island>;
}

/** An island together with what its host says of it. */
export interface CandidateIsland {
  readonly id: string;
  readonly island: Island;
  readonly inventory: Inventory;
  readonly host: Host;
  readonly figures: Figures;
  /** The host's and the island's, in lower case. */
  readonly tags: ReadonlySet<string>;
  /** The measured load or the share of its units under ordinary claims, whichever is greater. */
  readonly load: number;
  readonly isForDisplay: boolean;
}

export type Asker = Pick<Waiter, "key" | "host" | "anywhere" | "needs" | "allowedGpus" | "rank">;

export function candidateIslands({ hosts, islands }: Fleet, now: number): CandidateIsland[] {
  const gpus = new Map<string, Unit[]>();
  for (const { inventory } of islands.values()) {
    if (inventory?.kind === "gpu") gpus.set(inventory.host, [...(gpus.get(inventory.host) ?? []), ...inventory.units]);
  }
  return [...islands]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([id, island]) => {
      const { inventory } = island;
      const host = inventory && hosts.get(inventory.host);
      // An island may name any host. Only that host's own key makes it so.
      if (!inventory || !host || !(island.announcedOpenly || island.hostKey === host.key)) return [];
      const figures = host.figures.get(id) ?? NO_FIGURES;
      const ordinary = { ...island, claims: island.claims.filter(({ preemptible }) => !preemptible) };
      const claimed = 1 - freeUnits(ordinary, now).length / Math.max(1, unitsOnOffer(island).length);
      const tags = new Set([...host.capabilities.tags, ...inventory.tags].map((tag) => tag.toLowerCase()));
      const load = Math.max(figures.load ?? 0, claimed);
      const display = isForDisplay(inventory, gpus.get(inventory.host) ?? []);
      return [{ id, island, inventory, host, figures, tags, load, isForDisplay: display }];
    });
}

export const leastUnits = (needs: Needs): number => needs.gpus ?? needs.units ?? 1;

export const unitsWanted = (candidate: CandidateIsland, needs: Needs): number =>
  Math.max(leastUnits(needs), needs.wholeIsland ? unitsOnOffer(candidate.island).length : 0);

const isLargeEnough = (unit: Unit, { minMemoryMiB }: Needs): boolean =>
  // A card sold as 80G reports a little less, such as 81,559 MiB.
  minMemoryMiB === undefined || (unit.memoryMiB ?? 0) >= minMemoryMiB * 0.99;

/** An asker's own limit holds on its own host, and a worker's limit for what other hosts send to it. */
function allowedOn({ inventory, host }: CandidateIsland, asker: Asker): readonly string[] | undefined {
  if (inventory.kind !== "gpu") return undefined;
  return inventory.host === asker.host ? asker.allowedGpus : host.capabilities.allowedGpus;
}

const isAllowed = (unit: Unit, candidate: CandidateIsland, asker: Asker): boolean =>
  allowedOn(candidate, asker)?.includes(unit.uuid ?? "") ?? true;

/** Whether the unit would do for the asker, if it were free. */
export const suits = (unit: Unit, candidate: CandidateIsland, asker: Asker): boolean =>
  isLargeEnough(unit, asker.needs) && isAllowed(unit, candidate, asker);

const isOnlyChoice = (candidate: CandidateIsland, asker: Asker): boolean =>
  allowedOn(candidate, asker)?.every((uuid) => candidate.inventory.units.some((unit) => unit.uuid === uuid)) ?? false;

const hasAny = (tags: ReadonlySet<string>, wanted: readonly string[] | undefined): boolean =>
  !wanted?.length || wanted.some((tag) => tags.has(tag.toLowerCase()));

const hasAll = (tags: ReadonlySet<string>, wanted: readonly string[] = []): boolean =>
  wanted.every((tag) => tags.has(tag.toLowerCase()));

const residentOn = (candidate: CandidateIsland): Set<string> =>
  new Set(candidate.figures.resident?.map((name) => name.toLowerCase()));

interface Filter {
  /** Completes "the island …". */
  readonly failure: string;
  /** Waiting will not change it. */
  readonly lasting: boolean;
  passes(candidate: CandidateIsland, asker: Asker): boolean;
}

const lasting = (failure: string, passes: Filter["passes"]): Filter => ({ failure, passes, lasting: true });
const passing = (failure: string, passes: Filter["passes"]): Filter => ({ failure, passes, lasting: false });

const enough = (units: readonly Unit[], candidate: CandidateIsland, asker: Asker): boolean =>
  units.filter((unit) => suits(unit, candidate, asker)).length >= unitsWanted(candidate, asker.needs);

export const HAS_WITHDRAWN = passing("has withdrawn some units", (candidate, asker) =>
  enough(unitsOnOffer(candidate.island), candidate, asker),
);

const FILTERS: readonly Filter[] = [
  lasting("has no GPUs", ({ inventory }, { needs }) => needs.gpus === undefined || inventory.kind === "gpu"),
  lasting("lacks a required tag", ({ tags }, { needs }) => hasAll(tags, needs.tags)),
  lasting("has none of the alternative tags", ({ tags }, { needs }) =>
    [needs.anyTags, ...(needs.tagGroups ?? [])].every((group) => hasAny(tags, group)),
  ),
  lasting("is in another region", ({ host }, { needs }) => !needs.region || needs.region === host.capabilities.region),
  lasting(
    "is on a host where it has failed to start",
    ({ inventory }, { needs }) => !needs.exceptHosts?.includes(inventory.host),
  ),
  lasting("does not admit your key", ({ host }, { key }) => host.capabilities.admits?.includes(key) ?? true),
  lasting("is on another host", ({ inventory }, asker) => asker.anywhere || inventory.host === asker.host),
  lasting("has too few units", ({ inventory }, { needs }) => inventory.units.length >= leastUnits(needs)),
  lasting(
    "has too few GPUs within CUDA_VISIBLE_DEVICES",
    (candidate, asker) =>
      !allowedOn(candidate, asker) ||
      candidate.inventory.units.filter((unit) => isAllowed(unit, candidate, asker)).length >=
        unitsWanted(candidate, asker.needs),
  ),
  lasting("has too little memory per unit", (candidate, asker) => enough(candidate.inventory.units, candidate, asker)),
  lasting("is on a host with too few CPUs", ({ host }, { needs: { cpus } }) =>
    hasRoom(host.capabilities.capacity ?? {}, { cpus }),
  ),
  lasting("is on a host with too little memory", ({ host }, { needs: { memoryMiB } }) =>
    hasRoom(host.capabilities.capacity ?? {}, { memoryMiB }),
  ),
  lasting(
    "has MIG slices, of which a CUDA job can use only one (--units takes several)",
    (candidate, { needs }) =>
      needs.gpus === undefined || workTogether(candidate.inventory, unitsWanted(candidate, needs)),
  ),
  lasting(
    "has display cards, which are given only to those who ask for their tag",
    (candidate, asker) =>
      !candidate.isForDisplay || asksByTag(asker.needs, candidate.inventory) || isOnlyChoice(candidate, asker),
  ),
  passing("is on a host that is not up", ({ host }) => host.capabilities.state === "up"),
  passing(
    "is on a host with no worker",
    ({ host, inventory }, asker) => inventory.host === asker.host || !!host.capabilities.worker,
  ),
  passing(
    "is on a host whose worker is draining",
    ({ host, inventory }, asker) => inventory.host === asker.host || !host.capabilities.draining,
  ),
  passing("is drained", ({ island }) => island.drained === undefined),
  passing("waits for its host to record what it runs", ({ island }) => !island.isSuspended),
  HAS_WITHDRAWN,
  passing("is too heavily loaded", ({ load }, { needs }) => load <= (needs.maxLoad ?? load)),
  passing(
    "is too slow, or its latency is unknown",
    ({ figures: { latencyMs } }, { needs: { maxLatencyMs } }) =>
      maxLatencyMs === undefined || (latencyMs !== undefined && latencyMs <= maxLatencyMs),
  ),
  passing(
    "lacks a resident capability",
    (candidate, { needs }) =>
      hasAll(residentOn(candidate), needs.resident) && hasAny(residentOn(candidate), needs.anyResident),
  ),
];

/** The first filter that rules an island out. The lasting ones come first. */
export const failedFilter = (candidate: CandidateIsland, asker: Asker): Filter | undefined =>
  FILTERS.find((filter) => !filter.passes(candidate, asker));

export const couldEverFit = (candidates: readonly CandidateIsland[], asker: Asker): boolean =>
  candidates.filter((candidate) => !failedFilter(candidate, asker)?.lasting).length >= (asker.needs.islands ?? 1);

const LOAD_BANDS = 4;

/** Lower comes first. */
const RANKS: Readonly<Record<Policy, (candidate: CandidateIsland) => number>> = {
  "least-loaded": (candidate) => candidate.load,
  pack: (candidate) => -candidate.load,
  "load-band": (candidate) => Math.min(Math.floor(candidate.load * LOAD_BANDS), LOAD_BANDS - 1),
  "lowest-id": () => 0,
};

/** The islands that pass every filter, best first, whether or not they have units free. */
export function match(candidates: readonly CandidateIsland[], asker: Asker): CandidateIsland[] {
  // Under fair share small jobs pass large ones. Spread out, they would leave no island whole.
  const { policy = asker.rank === undefined ? "least-loaded" : "pack", prefer = [] } = asker.needs;
  const rank = RANKS[policy];
  const isPreferred = (candidate: CandidateIsland): boolean =>
    prefer.length > 0 && (hasAny(residentOn(candidate), prefer) || hasAny(candidate.tags, prefer));
  return candidates
    .filter((candidate) => !failedFilter(candidate, asker))
    .map((candidate) => ({ candidate, tier: isPreferred(candidate) ? 0 : 1 }))
    .sort(
      (a, b) => a.tier - b.tier || rank(a.candidate) - rank(b.candidate) || compareText(a.candidate.id, b.candidate.id),
    )
    .map(({ candidate }) => candidate);
}
