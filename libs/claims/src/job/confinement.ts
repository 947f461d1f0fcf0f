import type { Confinement, Grant, Occupant, Placement } from "@tenure/contracts";
import { cardOf } from "../gpus/inventory.ts";
import { isAmdIsland } from "../gpus/naming.ts";
import type { Unit } from "../island/events.ts";
import { claimOn, type Island } from "../island/state.ts";

const unitsNamed = (island: Island | undefined, names: readonly string[] = []): Unit[] =>
  island?.inventory?.units.filter(({ name }) => names.includes(name)) ?? [];

/** What a job at `placement` on `island` is kept to. A MIG slice leaves its whole card open. */
export function confinementOf(hostGpuIslands: readonly Island[], island?: Island, placement?: Placement): Confinement {
  const claim = island && placement && claimOn(island, placement.claim);
  const granted = unitsNamed(island, claim?.units).map(cardOf);
  const cards = hostGpuIslands.flatMap(({ inventory }) => inventory?.units.flatMap((unit) => cardOf(unit) ?? []) ?? []);
  // Nothing says which cards a declared AMD island stands for.
  const isUnknown = island?.inventory?.kind === "declared" && isAmdIsland(placement?.island ?? "", island.inventory);
  const deniedCards = isUnknown ? [] : [...new Set(cards)].filter((card) => !granted.includes(card));
  return { cpus: claim?.cpus, memoryMiB: claim?.memoryMiB, deniedCards };
}

type Granted = Pick<Placement, "claim" | "units">;

const grantOf = (island: Island, { claim, units }: Granted): Grant => ({
  claim,
  gpus: [...new Set(unitsNamed(island, units).flatMap(({ uuid, device }) => (uuid ? [uuid, device ?? uuid] : [])))],
});

/** An occupant as its claim records it: a guard with what a container would be given by its job. */
export const occupantUnder = (island: Island, granted: Granted, occupant: Occupant): Occupant =>
  occupant.kind === "guard" ? { ...occupant, grant: grantOf(island, granted) } : occupant;
