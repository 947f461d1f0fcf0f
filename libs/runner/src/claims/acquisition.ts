import {
  andOccupy,
  claimOn,
  commit,
  type Island,
  type IslandCommand,
  islandAggregate,
  MAX_RESERVATION_MS,
  type Offer,
  onceRecovered,
  reserve,
  takesShare,
  together,
  unitsOnOffer,
} from "@tenure/claims";
import { type Context, changeIsland, liveClaim, prepareIsland } from "@tenure/commands";
import { compareText, type Placement, TenureError } from "@tenure/contracts";
import type { TransactResult } from "@tenure/log";
import type { ClaimRequest } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { whyOverBudget } from "./budget-check.ts";
import { lockUnits, whyLocked } from "./locks.ts";
import type { ClaimRef, PendingReleases } from "./pending-releases.ts";
import { whyOverQuota } from "./quota-check.ts";

const DEFAULT_RESERVATION_MS = 30_000;

/** Short, so that a step on the minority side soon says that it is waiting. */
const QUORUM_TIMEOUT_MS = 3000;

interface Miss {
  /**
   * - `lost`: another claim got there first.
   * - `clashed`: another claim went at the same moment for the same units through another store, or for the same room
   *   under a limit. It may give way too.
   * - `in-doubt`: the store did not say, so nothing may start.
   */
  readonly kind: "lost" | "clashed" | "in-doubt";
  readonly reason: string;
}

/** Refusals that come of losing a race, after which another try may succeed. */
const RACES = new Set(["units-taken", "no-such-units", "drained", "suspended", "not-reserved"]);

/** One try at turning offers into Active claims. Whatever it gets short of that, it gives back. */
export class Acquisition {
  private held: ClaimRef[] = [];

  constructor(
    private readonly context: Context,
    private readonly pendingReleases: PendingReleases,
    private readonly request: ClaimRequest,
  ) {}

  async run(offers: readonly Offer[]): Promise<E.Either<Miss, Placement[]>> {
    const islands = this.request.waiter.needs.islands ?? 1;
    let result: E.Either<Miss, Placement[]> | undefined;
    try {
      const granted = await (islands > 1 ? this.gang(offers.slice(0, islands)) : this.firstOf(offers));
      result = E.isRight(granted) ? await this.lock(granted.right) : granted;
      return result;
    } finally {
      if (!result || E.isLeft(result)) {
        for (const ref of this.held) this.pendingReleases.release(ref, "the claim could not be completed");
      }
    }
  }

  /** Does ahead what it can of a claim on this island, as if its units were free. */
  prepare(island: string): Promise<void> {
    const ref = { island, claim: this.context.newId() };
    return prepareIsland(this.context, island, (free) => {
      const reservation = this.reservation({ island, usable: unitsOnOffer(free), count: 1 }, ref.claim);
      return this.entering(ref, together(reservation, this.commitment(ref)))(free);
    });
  }

  /** Units on other hosts are locked there, at the gate. */
  private async lock(placements: Placement[]): Promise<E.Either<Miss, Placement[]>> {
    const { machine, locks } = this.context;
    if (!locks) return E.right(placements);
    const { detachedForMs } = this.request;
    const local = placements.filter(({ host }) => host === machine.self.host);
    const until = detachedForMs === undefined ? undefined : machine.uptimeMs() + detachedForMs;
    for (const placement of local) {
      const guard = liveClaim(this.context, placement)?.occupants.find(({ kind }) => kind === "guard");
      lockUnits(
        this.context,
        placement,
        guard ?? { kind: "caller", id: placement.claim, process: machine.self },
        until,
      );
    }
    const reason = await whyLocked(this.context, local);
    if (!reason) return E.right(placements);
    for (const { claim } of local) locks.remove(claim);
    return E.left({ kind: "clashed", reason });
  }

  private async firstOf(offers: readonly Offer[]): Promise<E.Either<Miss, Placement[]>> {
    const { newId } = this.context;
    for (const offer of offers) {
      const ref = { island: offer.island, claim: newId() };
      // On this host nothing lies between the two, so they can share one wait for the disk. A limit does.
      const isOneAppend = !this.request.waiter.quota && !takesShare(this.request.waiter.needs) && this.isLocal(ref);
      const reservation = this.reservation(offer, ref.claim);
      const won = await this.append(
        ref,
        isOneAppend ? this.entering(ref, together(reservation, this.commitment(ref))) : reservation,
      );
      if (E.isRight(won)) return isOneAppend ? E.right([placementOf(ref, won.right)]) : this.commitAll();
      if (won.left.kind === "in-doubt") return won;
    }
    return E.left({ kind: "lost", reason: "other claims took the units first" });
  }

  /** Every gang reserves in the same order and stops at its first loss, so one of any two rivals gets through. */
  private async gang(offers: readonly Offer[]): Promise<E.Either<Miss, Placement[]>> {
    const id = this.context.newId();
    for (const [rank, offer] of offers.toSorted((a, b) => compareText(a.island, b.island)).entries()) {
      const ref = { island: offer.island, claim: this.context.newId() };
      const won = await this.append(ref, this.reservation(offer, ref.claim, { id, rank, size: offers.length }));
      if (E.isLeft(won)) return won;
    }
    return this.commitAll();
  }

  private async commitAll(): Promise<E.Either<Miss, Placement[]>> {
    const { quota, needs } = this.request.waiter;
    const own = this.held.map(({ claim }) => claim);
    const excess =
      (quota && (await whyOverQuota(this.context, quota, own))) ||
      (takesShare(needs) && (await whyOverBudget(this.context, own)));
    if (excess) return E.left({ kind: "clashed", reason: excess });
    const placements: Placement[] = [];
    for (const ref of [...this.held]) {
      const committed = await this.append(ref, this.entering(ref, this.commitment(ref)));
      if (E.isLeft(committed)) return committed;
      placements.push(placementOf(ref, committed.right));
    }
    return E.right(placements);
  }

  private reservation(offer: Offer, claim: string, gang?: { id: string; rank: number; size: number }): IslandCommand {
    const { clock, machine, log } = this.context;
    const { waiter, step, command, taskless } = this.request;
    const { timeLimitMs, preemptible } = waiter;
    const onBehalfOf = waiter.key !== log.key && log.level >= 2 ? waiter.key : undefined;
    const uptimeMs = timeLimitMs === undefined ? undefined : machine.uptimeMs();
    const details = {
      task: taskless ? undefined : waiter.task,
      step,
      command,
      timeLimitMs,
      uptimeMs,
      gang,
      preemptible,
      onBehalfOf,
      cpus: waiter.needs.cpus,
      memoryMiB: waiter.needs.memoryMiB,
    };
    const lastsMs = Math.min(waiter.needs.reserveForMs ?? DEFAULT_RESERVATION_MS, MAX_RESERVATION_MS);
    return (island) => {
      const now = clock.now();
      return reserve(offer, { claim, until: now + lastsMs, holder: machine.self, ...details }, now)(island);
    };
  }

  private commitment({ claim }: ClaimRef): IslandCommand {
    const { clock, machine } = this.context;
    const { detachedForMs } = this.request;
    return commit(claim, machine.self, detachedForMs === undefined ? undefined : clock.now() + detachedForMs);
  }

  /** The occupant is a process of this host. If it is a guard, it runs only one member of a gang. */
  private entering(ref: ClaimRef, commitment: IslandCommand): IslandCommand {
    const { occupant, waiter } = this.request;
    const fits = occupant?.kind === "caller" || (waiter.needs.islands ?? 1) === 1;
    return occupant && fits && this.isLocal(ref) ? andOccupy(commitment, occupant) : commitment;
  }

  private isLocal({ island }: ClaimRef): boolean {
    const { state, machine } = this.context;
    return state.peek(islandAggregate, island)?.inventory?.host === machine.self.host;
  }

  private async append(ref: ClaimRef, command: IslandCommand): Promise<E.Either<Miss, Island>> {
    const { owed } = this.pendingReleases;
    const wasHeld = this.held.includes(ref);
    const guarded: IslandCommand = (island) => onceRecovered(this.context.log.epochFloor, command)(island);
    let outcome: TransactResult<Island> | undefined;
    owed.add(ref.claim);
    try {
      outcome = await changeIsland(this.context, ref.island, guarded, {
        timeoutMs: QUORUM_TIMEOUT_MS,
        sharedAs: "claim",
      });
    } finally {
      if (!wasHeld && (!outcome || outcome.kind === "refused")) owed.delete(ref.claim);
    }
    switch (outcome.kind) {
      case "accepted":
        if (!wasHeld) this.held.push(ref);
        return E.right(outcome.state);
      case "refused":
        if (!RACES.has(outcome.refusal.code)) throw new TenureError("failed", outcome.refusal.message);
        return E.left({ kind: "lost", reason: outcome.refusal.message });
      case "unknown":
        this.held = this.held.filter((each) => each !== ref);
        this.pendingReleases.afterSettling(outcome.landed, ref, "the store answered too late");
        return E.left({ kind: "in-doubt", reason: outcome.cause });
    }
  }
}

function placementOf(ref: ClaimRef, island: Island): Placement {
  const claim = claimOn(island, ref.claim);
  if (claim?.state !== "active" || !island.inventory) throw new Error("A committed claim is not Active.");
  return { ...ref, host: island.inventory.host, units: claim.units, epoch: claim.epoch };
}
