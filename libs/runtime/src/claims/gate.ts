import { claimOn, islandAggregate, occupy } from "@tenure/claims";
import { type Occupant, type Placement, TenureError } from "@tenure/contracts";
import { accepted } from "@tenure/log";
import { type Context, changeIsland } from "../core/index.ts";
import { surveyGpus, whyNotIdle } from "../gpus/index.ts";

/** A claimant on another host could go only by the log, so the fresh look at its GPUs is taken here. */
async function checkGrantFromAfar(context: Context, { island: id, claim: claimId, units }: Placement): Promise<void> {
  const { gpus, fleet, machine, log } = context;
  const island = fleet.peek(islandAggregate, id);
  const claim = island?.inventory?.kind === "gpu" ? claimOn(island, claimId) : undefined;
  if (!gpus || !claim || claim.holder.host === machine.self.host || claim.occupants.length > 0) return;
  const why = whyNotIdle(await surveyGpus(context, log.closed), id, units);
  if (why) throw new TenureError("incomplete", `The job was not started, because ${why}.`);
}

/**
 * Records who is about to work under a claim. Work may start only once this returns: the claim was then still
 * Active, and from then on it cannot end until that occupant has been seen gone.
 */
export async function passGate(context: Context, placement: Placement, occupant: Occupant): Promise<void> {
  if (placement.host !== occupant.process.host) {
    throw new TenureError(
      "failed",
      `${placement.island} is on ${placement.host}, and only that host can start its jobs.`,
    );
  }
  await checkGrantFromAfar(context, placement);
  accepted(await changeIsland(context, placement.island, occupy(placement, occupant)));
}

/** What a job is told about its units. */
export function claimEnvironment({ fleet, gpus }: Context, placement: Placement): Record<string, string> {
  const { inventory } = fleet.peek(islandAggregate, placement.island) ?? {};
  const devices = inventory?.units
    .filter((unit) => placement.units.includes(unit.name))
    .map((unit) => (gpus?.byUuid ? unit.uuid : unit.device));
  return {
    TENURE_CLAIM: placement.claim,
    TENURE_ISLAND: placement.island,
    TENURE_EPOCH: String(placement.epoch),
    TENURE_UNITS: placement.units.join(","),
    ...(inventory?.kind === "gpu" && {
      CUDA_VISIBLE_DEVICES: devices?.join(",") ?? "",
      CUDA_DEVICE_ORDER: "PCI_BUS_ID",
    }),
  };
}
