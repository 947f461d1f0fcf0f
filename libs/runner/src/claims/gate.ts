import {
  claimOn,
  environmentWithoutGpus,
  isAmdIsland,
  islandAggregate,
  jobEnvironment,
  occupy,
  type Variables,
} from "@tenure/claims";
import { type Context, changeIsland, liveClaim } from "@tenure/commands";
import { type Occupant, type Placement, TenureError } from "@tenure/contracts";
import { accepted } from "@tenure/log";
import { allowedGpus } from "@tenure/queries";
import { whyNotIdle } from "../gpus/offers.ts";
import { surveyGpus } from "../gpus/survey.ts";
import { lockUnits, whyLocked } from "./locks.ts";

/** A claimant on another host could go only by the log, so its units are checked here. */
async function whyNotFromAfar(context: Context, placement: Placement): Promise<string | undefined> {
  const { gpus, state, machine, log } = context;
  const { island: id, units } = placement;
  const island = state.peek(islandAggregate, id);
  const claim = island && claimOn(island, placement.claim);
  if (!claim || claim.holder.host === machine.self.host) return undefined;
  const locked = await whyLocked(context, [placement]);
  if (locked || !gpus || island.inventory?.kind !== "gpu" || claim.occupants.length > 0) return locked;
  const allowed = allowedGpus(context);
  const outside = island.inventory.units.find(
    ({ name, uuid = "" }) => units.includes(name) && allowed?.includes(uuid) === false,
  );
  if (outside) return `${id}[${outside.name}] is outside the worker's CUDA_VISIBLE_DEVICES`;
  return whyNotIdle(await surveyGpus(context, log.closed), id, units);
}

/**
 * Records who is about to work under a claim, unless its commit did. Work may start only once this returns: the claim
 * was Active when the occupant was recorded, and from then on it cannot end until that occupant has been seen gone.
 */
export async function passGate(context: Context, placement: Placement, occupant: Occupant): Promise<void> {
  if (placement.host !== occupant.process.host) {
    throw new TenureError(
      "failed",
      `${placement.island} is on ${placement.host}, and only that host can start its jobs.`,
    );
  }
  if (placement.epoch <= context.log.epochFloor) {
    throw new TenureError(
      "incomplete",
      "The job was not started, because its claim is older than the store's recovery.",
    );
  }
  if (liveClaim(context, placement)?.occupants.some(({ id }) => id === occupant.id)) return;
  // The holder's own lock ends with the holder, and the job may outlive it.
  if (occupant.kind === "guard") lockUnits(context, placement, occupant);
  const why = await whyNotFromAfar(context, placement);
  if (why) throw new TenureError("incomplete", `The job was not started, because ${why}.`);
  accepted(await changeIsland(context, placement.island, occupy(placement, occupant)));
}

/** What a job is told about its units, or that it has none. `chosen` are variables that were set for this job. */
export function claimEnvironment(
  { state, gpus, machine }: Context,
  placement: Placement | undefined,
  chosen: Variables = {},
  isFenced = false,
): Record<string, string> {
  const isAmdHost =
    gpus?.probe.isAmd ||
    [...state.live(islandAggregate)].some(
      ([id, { inventory }]) => inventory?.host === machine.self.host && isAmdIsland(id, inventory),
    );
  const caller = {
    env: { ...gpus?.env, ...chosen },
    byUuid: gpus?.byUuid ?? false,
    isAmdHost,
    isFenced,
    isPortTaken: machine.isListenedOn,
  };
  if (!placement) return environmentWithoutGpus(caller);
  return jobEnvironment(caller, state.peek(islandAggregate, placement.island) ?? islandAggregate.initial, placement);
}
