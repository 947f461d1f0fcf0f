import { compareText, type Needs, type Waiter } from "@tenure/contracts";
import type { PlacedClaim } from "../island/state.ts";
import { chooseUnits, type Offer } from "../island/units.ts";
import { type CandidateIsland, match, unitsWanted } from "./match.ts";
import { leastUnitsInAll, Quotas } from "./quotas.ts";
import { type Earmark, type IslandSchedule, type Preemption, type Prospect, schedulesOf } from "./schedule.ts";

export type { Earmark };

export type Turn =
  /** The offers are in policy order. There are at least as many as the waiter needs islands. */
  | { readonly kind: "go"; readonly offers: readonly Offer[] }
  /** `matching` are the sites that would do if their units were free. */
  | {
      readonly kind: "wait";
      readonly matching: readonly CandidateIsland[];
      readonly ahead: number;
      /** Its user holds as much as their limit allows. */
      readonly isOverQuota?: boolean;
      /** Set if it starts once pre-emptible claims have left. These have yet to be told. */
      readonly victims?: readonly PlacedClaim[];
    };

export interface QueuePlan {
  /** By task, in queue order. */
  readonly turns: ReadonlyMap<string, Turn>;
  readonly earmarks: readonly Earmark[];
}

/** It may claim, or should tell pre-emptible claims to leave. */
export const isTimeToAct = (turn: Turn | undefined): boolean => turn?.kind === "go" || Boolean(turn?.victims?.length);

export const inQueueOrder = <A extends Pick<Waiter, "task" | "priority" | "arrival" | "preemptible" | "rank">>(
  waiters: readonly A[],
): A[] =>
  waiters.toSorted(
    (a, b) =>
      Number(a.preemptible ?? false) - Number(b.preemptible ?? false) ||
      (a.rank ?? -1) - (b.rank ?? -1) ||
      b.priority - a.priority ||
      a.arrival - b.arrival ||
      compareText(a.task, b.task),
  );

/**
 * The waiters that match the same sites. Units only run out as the queue is worked through, so what failed for one
 * of them need not be tried for the next, and the whole plan takes about linear time.
 */
class Line {
  /** Boards before this index have nothing for a waiter of this line with a time limit of `shortestLimitMs` or more. */
  private firstUseful = 0;
  private shortestLimitMs = Number.POSITIVE_INFINITY;
  /** Worst first. Worked out when first needed, which keeps earmarks where they are as the line moves up. */
  private prospects: IslandSchedule[] | undefined;
  /** Pre-emption was no use to a waiter of this line with this time limit, so it is none with a longer one. */
  private preemptsBelowMs: number | undefined;

  constructor(
    readonly matching: readonly CandidateIsland[],
    private readonly schedules: readonly IslandSchedule[],
  ) {}

  offersTo(waiter: Waiter, most: number): { schedule: IslandSchedule; offer: Offer }[] {
    const limitMs = waiter.timeLimitMs ?? Number.POSITIVE_INFINITY;
    if (limitMs < this.shortestLimitMs) [this.firstUseful, this.shortestLimitMs] = [0, limitMs];
    const found: { schedule: IslandSchedule; offer: Offer }[] = [];
    for (let index = this.firstUseful; index < this.schedules.length && found.length < most; index++) {
      const schedule = this.schedules[index] as IslandSchedule;
      const members =
        (waiter.needs.islands ?? 1) > 1 ? found.filter((each) => each.schedule.budget === schedule.budget) : [];
      const offer = schedule.offerTo(waiter, members.length + 1);
      if (offer) found.push({ schedule, offer });
      else if (found.length === 0 && limitMs === this.shortestLimitMs) this.firstUseful = index + 1;
    }
    return found;
  }

  /** The islands where the fewest claims have to leave, and then the youngest. */
  preemptionsFor(waiter: Waiter, islands: number): Preemption[] | undefined {
    const limitMs = waiter.timeLimitMs ?? Number.POSITIVE_INFINITY;
    if (this.preemptsBelowMs !== undefined && limitMs >= this.preemptsBelowMs) return undefined;
    const oldest = ({ victims }: Preemption): number =>
      Math.min(Number.MAX_SAFE_INTEGER, ...victims.map(({ position }) => position));
    const found = this.schedules.some((schedule) => schedule.hasLentUnits)
      ? this.schedules.flatMap((schedule) => schedule.preemptionFor(waiter) ?? [])
      : [];
    if (found.length >= islands)
      return found.sort((a, b) => a.victims.length - b.victims.length || oldest(b) - oldest(a)).slice(0, islands);
    this.preemptsBelowMs = limitMs;
    return undefined;
  }

  /** An island has one earmark at most: that of the first waiter to want it. */
  earmarkFor(waiter: Waiter, islands: number): void {
    this.prospects ??= this.schedules
      .flatMap((schedule) => (schedule.earmark ? [] : (schedule.prospectFor(waiter) ?? [])))
      .sort((a, b) => a.missing - b.missing || Number(a.freeAt > b.freeAt) - Number(a.freeAt < b.freeAt))
      .map(({ schedule }) => schedule)
      .reverse();
    const chosen: Prospect[] = [];
    while (chosen.length < islands && this.prospects.length > 0) {
      const schedule = this.prospects.pop();
      const prospect = schedule?.earmark ? undefined : schedule?.prospectFor(waiter);
      if (prospect) chosen.push(prospect);
    }
    if (chosen.length < islands) return;
    const freeAt = Math.max(...chosen.map((prospect) => prospect.freeAt));
    const startsBy = Number.isFinite(freeAt) ? freeAt : undefined;
    for (const { schedule, units } of chosen) {
      schedule.earmark = { task: waiter.task, island: schedule.candidate.id, units, startsBy };
      schedule.budget.setAside(waiter.needs, startsBy);
    }
  }
}

/** The same waiters are planned for again and again. */
const needsAsText = new WeakMap<Needs, string>();

const unitsInAll = (candidate: CandidateIsland, { needs }: Waiter): number =>
  unitsWanted(candidate, needs) * (needs.islands ?? 1);

/**
 * Who may claim now, and who must wait: in queue order. Every claimant works this out for itself, and
 * only the append makes a claim safe. The waiter `asking` is given every offer, and not only the best.
 */
export function planQueue(
  candidates: readonly CandidateIsland[],
  waiters: readonly Waiter[],
  now: number,
  asking?: string,
): QueuePlan {
  const schedules = new Map(schedulesOf(candidates, now).map((schedule) => [schedule.candidate, schedule]));
  const restricted = new Set(candidates.flatMap((candidate) => candidate.host.capabilities.admits ?? []));
  const unlikeFromAfar = new Set(
    candidates.flatMap(({ host: { capabilities }, inventory }) =>
      capabilities.worker && !capabilities.draining && !capabilities.allowedGpus ? [] : inventory.host,
    ),
  );
  const lines = new Map<string, Line>();
  const quotas = new Quotas();

  function lineOf(waiter: Waiter): Line {
    // A waiter's key and host are left out wherever they cannot change what it matches.
    const key = restricted.has(waiter.key) && waiter.key;
    const host = (!waiter.anywhere || waiter.allowedGpus || unlikeFromAfar.has(waiter.host)) && waiter.host;
    // How much a whole island is depends on the island.
    const room = waiter.needs.wholeIsland ? quotas.roomFor(waiter) : Number.POSITIVE_INFINITY;
    const needs = needsAsText.get(waiter.needs) ?? JSON.stringify(waiter.needs);
    needsAsText.set(waiter.needs, needs);
    const name = `${needs} ${waiter.anywhere} ${waiter.allowedGpus} ${key} ${host} ${waiter.preemptible} ${room}`;
    const known = lines.get(name);
    if (known) return known;
    const matching = match(candidates, waiter);
    const line = new Line(
      matching,
      matching.flatMap((candidate) => (unitsInAll(candidate, waiter) <= room && schedules.get(candidate)) || []),
    );
    lines.set(name, line);
    return line;
  }

  function turnOf(waiter: Waiter, ahead: number): Turn {
    const line = lineOf(waiter);
    const { matching } = line;
    const { islands = 1, wholeIsland } = waiter.needs;
    const least =
      waiter.quota && wholeIsland
        ? Math.min(...matching.map((each) => unitsInAll(each, waiter)))
        : leastUnitsInAll(waiter);
    if (matching.length < islands) return { kind: "wait", matching, ahead };
    if (!quotas.admits(waiter, least)) return { kind: "wait", matching, ahead, isOverQuota: true };

    const found = line.offersTo(waiter, waiter.task === asking ? Number.POSITIVE_INFINITY : islands);
    if (found.length >= islands) {
      for (const { schedule, offer } of found.slice(0, islands)) {
        schedule.promise(waiter, chooseUnits(offer.usable, offer.count));
        quotas.promise(waiter, offer.count);
      }
      return { kind: "go", offers: found.map(({ offer }) => offer) };
    }
    if (waiter.preemptible) return { kind: "wait", matching, ahead };

    const preemptions = line.preemptionsFor(waiter, islands);
    if (!preemptions) line.earmarkFor(waiter, islands);
    const victims = preemptions?.flatMap((preemption) => {
      const { id, inventory } = preemption.schedule.candidate;
      preemption.schedule.preempt(waiter, preemption);
      quotas.promise(waiter, preemption.units.length);
      return preemption.victims.map((claim) => ({ island: id, host: inventory.host, claim }));
    });
    return { kind: "wait", matching, ahead, victims };
  }

  const turns = new Map(inQueueOrder(waiters).map((waiter, ahead) => [waiter.task, turnOf(waiter, ahead)]));
  return { turns, earmarks: [...schedules.values()].flatMap((schedule) => schedule.earmark ?? []) };
}

/** The waiters that keep others from free units: those whose turn it is, and those with an earmark. */
export const tasksWithUnitsSetAside = ({ turns, earmarks }: QueuePlan): string[] => [
  ...[...turns].flatMap(([task, turn]) => (turn.kind === "go" || turn.victims ? task : [])),
  ...earmarks.map(({ task }) => task),
];

/** How many waiters ahead of this one are waiting for the island that it would like best. */
export function rivalsAheadOf({ turns }: QueuePlan, task: string): number {
  const own = turns.get(task);
  const [best] = own?.kind === "wait" ? own.matching : [];
  if (own?.kind !== "wait" || !best) return 0;
  return [...turns.values()].filter(
    (turn) => turn.kind === "wait" && turn.ahead < own.ahead && turn.matching.includes(best),
  ).length;
}

/** The island that a waiter would like best, if one round of its claims' ending could bring the waiter's turn. */
export function nextInLineFor(plan: QueuePlan, task: string): CandidateIsland | undefined {
  const own = plan.turns.get(task);
  const [best] = own?.kind === "wait" && !own.isOverQuota ? own.matching : [];
  const claims = own?.kind === "wait" ? own.matching.flatMap(({ island }) => island.claims) : [];
  return rivalsAheadOf(plan, task) < Math.max(1, claims.length) ? best : undefined;
}

/** Whether a waiter may claim units that its user is already on: within their limit, and if nobody waits for the island. */
export function mayAdopt({ turns }: QueuePlan, { task, quota }: Waiter, { island, count }: Offer): boolean {
  const isWanted = [...turns].some(
    ([other, turn]) =>
      other !== task && turn.kind === "wait" && !turn.isOverQuota && turn.matching.some(({ id }) => id === island),
  );
  return !isWanted && (!quota || quota.held + count <= quota.maxUnits);
}
