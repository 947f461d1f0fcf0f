import { type Decision, type Occupant, type ProcessRef, refuse, type Survivor, sameProcess } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { occupantUnder } from "../job/confinement.ts";
import type { Inventory, IslandEvent, Loss, ReapCause, Reservation } from "./events.ts";
import { claimOn, type Island } from "./state.ts";
import { chooseUnits, freeUnits, type Offer } from "./units.ts";

// The fold has the last word on every event. These say what to write, and make a repeated command write nothing.

export type IslandCommand = (island: Island) => Decision<IslandEvent>;

const NOTHING = E.right([]);
const write = (...events: IslandEvent[]): Decision<IslandEvent> => E.right(events);

const ANOTHER_PROCESS = refuse("not-holder", "Another process holds that claim.");

interface Fence {
  readonly claim: string;
  readonly epoch: number;
}

export const announceIsland =
  (inventory: Inventory): IslandCommand =>
  (island) =>
    JSON.stringify(island.inventory) === JSON.stringify(inventory)
      ? NOTHING
      : write({ type: "IslandAnnounced", data: inventory });

export const drain =
  (reason: string): IslandCommand =>
  (island) =>
    island.drained === reason ? NOTHING : write({ type: "IslandDrained", data: { reason } });

export const resume: IslandCommand = (island) =>
  island.drained === undefined ? NOTHING : write({ type: "IslandResumed", data: {} });

export const remove: IslandCommand = () => write({ type: "IslandRemoved", data: {} });

/** Reserves the best of the offered units that are still free. */
export const reserve =
  (offer: Offer, reservation: Omit<Reservation, "units">, now: number): IslandCommand =>
  (island) => {
    if (claimOn(island, reservation.claim)) return NOTHING;
    const offered = new Set(offer.usable.map((unit) => unit.name));
    const usable = freeUnits(island, now).filter((unit) => offered.has(unit.name));
    if (usable.length < offer.count) return refuse("units-taken", "Another claim took the units first.");
    return write({ type: "ClaimReserved", data: { ...reservation, units: chooseUnits(usable, offer.count) } });
  };

export const commit =
  (id: string, holder: ProcessRef, heldUntil?: number): IslandCommand =>
  (island) => {
    const claim = claimOn(island, id);
    if (claim && !sameProcess(claim.holder, holder)) return ANOTHER_PROCESS;
    if (claim?.state === "active") return NOTHING;
    return write({ type: "ClaimCommitted", data: { claim: id, epoch: island.epoch + 1, heldUntil } });
  };

export const occupy =
  ({ claim, epoch }: Fence, occupant: Occupant): IslandCommand =>
  (island) =>
    claimOn(island, claim)?.occupants.some((each) => each.id === occupant.id)
      ? NOTHING
      : write({ type: "ClaimOccupied", data: { claim, epoch, occupant } });

/** Has an occupant pass the gate of the claim that `command` commits, in the same append. */
export const andOccupy =
  (command: IslandCommand, occupant: Occupant): IslandCommand =>
  (island) =>
    E.map((events: readonly IslandEvent[]): readonly IslandEvent[] => {
      const committed = events.find((event) => event.type === "ClaimCommitted");
      if (!committed) return events;
      const { claim, epoch } = committed.data;
      const reserved = events.find((event) => event.type === "ClaimReserved")?.data ?? claimOn(island, claim);
      const entering = occupantUnder(island, { claim, units: reserved?.units ?? [] }, occupant);
      return [...events, { type: "ClaimOccupied", data: { claim, epoch, occupant: entering } }];
    })(command(island));

/** Written even for an occupant that the claim does not list, so that its entry cannot land late. */
export const vacated =
  ({ claim, epoch }: Fence, occupant: string): IslandCommand =>
  (island) =>
    claimOn(island, claim) ? write({ type: "ClaimVacated", data: { claim, epoch, gone: [occupant] } }) : NOTHING;

/** Gives back a claim in either state. `gone` names the occupants that the holder has seen gone. */
export const release =
  (id: string, holder: ProcessRef, gone: readonly string[], reason: string): IslandCommand =>
  (island) => {
    const claim = claimOn(island, id);
    if (!claim || (claim.restored && claim.heldUntil === undefined)) return NOTHING;
    if (claim.heldUntil === undefined && !sameProcess(claim.holder, holder)) return ANOTHER_PROCESS;
    return claim.state === "reserved"
      ? write({ type: "ClaimAbandoned", data: { claim: id, reason } })
      : write({ type: "ClaimReleased", data: { claim: id, epoch: claim.epoch, gone, reason } });
  };

/** Ends a claim on its host's word. */
export const reap =
  (id: string, gone: readonly string[], cause: ReapCause, evidence: string, loss?: Loss): IslandCommand =>
  (island) => {
    const claim = claimOn(island, id);
    if (!claim) return NOTHING;
    return claim.state === "reserved"
      ? write({ type: "ClaimAbandoned", data: { claim: id, reason: evidence } })
      : write({ type: "ClaimReaped", data: { claim: id, epoch: claim.epoch, gone, cause, evidence, ...loss } });
  };

/** Clears away a reservation whose time is up. If its commit has got there first, the claim stands. */
export const lapse =
  (id: string): IslandCommand =>
  (island) =>
    claimOn(island, id)?.state === "reserved"
      ? write({ type: "ClaimAbandoned", data: { claim: id, reason: "its time ran out" } })
      : NOTHING;

/** Nothing runs on a reservation, so that ends at once. */
export const revoke =
  (id: string, reason: string, force: boolean): IslandCommand =>
  (island) => {
    const claim = claimOn(island, id);
    if (!claim || (claim.revoked && !force)) return NOTHING;
    return claim.state === "reserved"
      ? write({ type: "ClaimAbandoned", data: { claim: id, reason } })
      : write({ type: "ClaimRevoked", data: { claim: id, epoch: claim.epoch, reason, force } });
  };

/** Orders the end of an Active claim whose step is to wait for units again. */
export const requeue =
  (id: string, reason: string): IslandCommand =>
  (island) => {
    const claim = claimOn(island, id);
    return claim?.state === "active" && !claim.revoked
      ? write({ type: "ClaimRevoked", data: { claim: id, epoch: claim.epoch, reason, force: false, requeue: true } })
      : NOTHING;
  };

export const changeTimeLimit =
  (id: string, timeLimitMs: number): IslandCommand =>
  (island) => {
    const claim = claimOn(island, id);
    return claim?.state === "active" && claim.timeLimitMs !== timeLimitMs
      ? write({ type: "ClaimTimeLimitChanged", data: { claim: id, epoch: claim.epoch, timeLimitMs } })
      : NOTHING;
  };

/** Records a stranding once, and again only when it has new survivors to name. */
export const strand =
  (id: string, why: string, survivors: readonly Survivor[], loss?: Loss): IslandCommand =>
  (island) => {
    const claim = claimOn(island, id);
    const named = claim?.stranded?.survivors;
    const isNews = !named || claim?.stranded?.bySilence || (named.length === 0 && survivors.length > 0);
    return claim?.state === "active" && isNews
      ? write({ type: "ClaimStranded", data: { claim: id, epoch: claim.epoch, why, survivors, ...loss } })
      : NOTHING;
  };

/** Several commands as one append. Each decides on the same state, so the later must allow for the earlier. */
export const together =
  (...commands: readonly IslandCommand[]): IslandCommand =>
  (island) =>
    E.map((decided: readonly (readonly IslandEvent[])[]) => decided.flat())(
      E.sequenceArray(commands.map((command) => command(island))),
    );
