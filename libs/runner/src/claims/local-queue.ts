import {
  type CandidateIsland,
  candidateIslands,
  type Island,
  islandAggregate,
  planQueue,
  type QueuePlan,
  rivalsAheadOf,
  tasksWithUnitsSetAside,
  withLocks,
} from "@tenure/claims";
import type { Context } from "@tenure/commands";
import { isAcceptedBy, type ProcessRef, type UnitLock, type Waiter } from "@tenure/contracts";
import { presenceCache, scoped } from "@tenure/host";
import { skipUnusedTurns, type TurnTimes, underRules } from "@tenure/policy";
import { fleetOf, liveClaims, rulesOf, waitersOf } from "@tenure/projections";
import { fleetNews } from "@tenure/queries";
import { taskAggregate } from "@tenure/workflow";

/** A death writes nothing to the log, so a waiter glances at the processes in its way. */
const PRESENCE_POLL_MS = 250;

/** Time alone can bring a turn too: reservations and holds expire. */
const POLLS_PER_ASK = 8;

/** Each waiter is a process that wakes for every event. Those far back have time, and let the first go first. */
const LAG_PER_RIVAL_MS = 40;
const LONGEST_LAG_MS = 1000;

export interface QueueView {
  readonly candidates: readonly CandidateIsland[];
  readonly plan: QueuePlan;
  /** The one that asked, within its user's limits. */
  readonly waiter: Waiter;
}

/** The queue as one process sees it: the log's order, less the waiters that are dead, stopped or not acting. */
export class LocalQueue {
  private turnTimes: TurnTimes = new Map();
  /** This process's claims without a task whose appends are on their way. Each is named after its occupant. */
  private readonly onTheirWay = new Set<Waiter>();

  constructor(private readonly context: Context) {}

  viewFor(waiter: Waiter, foreignLocks: readonly UnitLock[]): QueueView {
    const { state, clock, locks, log } = this.context;
    const [fleet, now] = [fleetOf(state), clock.now()];
    const candidates = candidateIslands(fleet, now).map((candidate) =>
      locks && candidate.inventory.host === waiter.host
        ? withLocks(candidate, locks.store, foreignLocks, now)
        : candidate,
    );
    const presenceOf = presenceCache(this.context.machine);
    const isAwake = ({ task }: Waiter): boolean => {
      const owner = this.ownerOf(task);
      return owner !== undefined && ["alive", "unseen"].includes(presenceOf(owner));
    };
    const awake = waitersOf(state).filter((other) => other.task !== waiter.task && isAwake(other));
    const queue = underRules(rulesOf(state, log.trust), fleet.islands.values(), [...awake, waiter], now);
    const own = queue.find(({ task }) => task === waiter.task) ?? waiter;
    const { plan, turnTimes } = skipUnusedTurns(
      queue.filter((other) => other !== own),
      (others) => planQueue(candidates, [...this.yetToLand(), ...others, own], now, waiter.task),
      this.turnTimes,
      clock.elapsed(),
    );
    this.turnTimes = turnTimes;
    return { candidates, plan, waiter: own };
  }

  /** Resolves when the log moves on from now, a process in the way changes state, or some time has passed. */
  nextChange(waiter: Waiter, plan: QueuePlan): (signal: AbortSignal) => Promise<void> {
    const { state, clock, machine } = this.context;
    const { position } = state;
    const rivals = rivalsAheadOf(plan, waiter.task);
    const lagMs = Math.min(LAG_PER_RIVAL_MS * rivals, LONGEST_LAG_MS);
    const inTheWay = [
      ...liveClaims(state).map(({ claim }) => claim.holder),
      ...tasksWithUnitsSetAside(plan).flatMap((task) => this.ownerOf(task) ?? []),
    ];
    const presences = (): string => inTheWay.map((process) => machine.presenceOf(process)).join();
    async function pollUntilChanged(signal: AbortSignal): Promise<void> {
      const before = presences();
      for (let polls = 0; polls < POLLS_PER_ASK && !signal.aborted; polls++) {
        await clock.sleep(PRESENCE_POLL_MS, signal);
        // One that died before the first look has not been swept yet.
        if (signal.aborted || presences() !== before || (polls === 1 && before.includes("gone"))) return;
      }
    }
    return (parent) =>
      scoped(parent, (signal) =>
        Promise.race([
          fleetNews(this.context, position, signal, lagMs),
          pollUntilChanged(signal),
          this.unitsFreed(rivals + 1, signal),
        ]),
      );
  }

  /** While `acquire` runs, this process's other claims look past the units that it is after, and so can go with it. */
  async taking<A>(waiter: Waiter, acquire: () => Promise<A>): Promise<A> {
    const first = { ...waiter, rank: undefined, priority: Number.MAX_SAFE_INTEGER, arrival: this.onTheirWay.size };
    this.onTheirWay.add(first);
    return acquire().finally(() => this.onTheirWay.delete(first));
  }

  /** Resolves once this process has read that so many units were freed. It reads nothing itself, so it has no lag. */
  private unitsFreed(count: number, signal: AbortSignal): Promise<void> {
    const unitsHeld = ({ claims }: Island): number => claims.reduce((sum, { units }) => sum + units.length, 0);
    return new Promise((done) => {
      let freed = 0;
      const stop = this.context.state.listen((check) => {
        if (isAcceptedBy(islandAggregate, check))
          freed += Math.max(0, unitsHeld(check.before) - unitsHeld(check.after));
        if (freed >= count) done();
      });
      if (signal.aborted) stop();
      else signal.addEventListener("abort", stop);
    });
  }

  private yetToLand(): Waiter[] {
    if (this.onTheirWay.size === 0) return [];
    const landed = new Set(liveClaims(this.context.state).flatMap(({ claim }) => claim.occupants.map(({ id }) => id)));
    return [...this.onTheirWay].filter(({ task }) => !landed.has(task));
  }

  private ownerOf(task: string): ProcessRef | undefined {
    return this.context.state.peek(taskAggregate, task)?.owner?.process;
  }
}
