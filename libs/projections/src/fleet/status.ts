import {
  type CandidateIsland,
  type Claim,
  endsBy,
  expectedStarts,
  holdsAt,
  planQueue,
  UnitUse,
  whyClosed,
  whyWaiting,
} from "@tenure/claims";
import { oneOf, Strings, struct } from "@tenure/contracts";
import { priorityOf, type Task } from "@tenure/workflow";
import * as t from "io-ts";
import { type AsOf, iso, nullable } from "./as-of.ts";
import { admittedTo, candidatesAt, type FleetState, queueOf, userOn } from "./fleet-state.ts";
import { conditionOf } from "./island-history.ts";
import { spanStateOf, UnitState } from "./spans.ts";
import { claimContextOf } from "./stranded.ts";
import { type Trouble, TroubleKind, troubleIn } from "./trouble.ts";

const LATEST_DATE = Date.UTC(9999, 11, 31);

const ClaimStatus = struct(
  {
    id: t.string,
    state: oneOf("reserved", "active"),
    units: Strings,
    epoch: t.number,
    task: nullable(t.string),
    user: t.string,
    command: Strings,
    since: t.string,
    /** When its time limit runs out, or null if it has none. */
    endsBy: nullable(t.string),
    stranded: t.boolean,
  },
  {
    strandedKind: TroubleKind,
    strandedBecause: t.string,
    /** It was stranded at some moment between these two. */
    strandedSince: t.string,
    strandedSinceAtLatest: t.string,
    revoked: t.boolean,
    preemptible: t.boolean,
    /** Those of its task. */
    name: t.string,
    priority: t.number,
    heldUntil: t.string,
  },
);
export type ClaimStatus = t.TypeOf<typeof ClaimStatus>;

const IslandStatus = struct(
  {
    id: t.string,
    host: t.string,
    kind: t.string,
    units: Strings,
    /** Those whose state is `free` or `earmarked`. */
    free: Strings,
    /** Each unit's, as the timeline and the metrics give it. */
    states: t.readonlyArray(t.type({ unit: t.string, state: UnitState })),
    tags: Strings,
    claims: t.readonlyArray(ClaimStatus),
    /** What the host last saw on each unit, claimed or not. What it saw before a stranding is left out. */
    use: t.readonlyArray(t.intersection([UnitUse, t.type({ since: t.string })])),
    withdrawn: t.readonlyArray(t.type({ unit: t.string, reason: t.string })),
    /** The names of the only keys that may claim on its host, or null if any may. */
    admits: nullable(Strings),
  },
  /** Why it takes no new claims. */
  { closed: t.string },
);
export type IslandStatus = t.TypeOf<typeof IslandStatus>;

export const Status = struct(
  {
    position: t.string,
    /** The time that was asked for, or else that of the latest event about a host, an island or a task. */
    time: t.string,
    islands: t.readonlyArray(IslandStatus),
    waiting: t.readonlyArray(
      struct(
        {
          task: t.string,
          name: t.string,
          user: t.string,
          priority: t.number,
          since: t.string,
          reason: t.string,
          /** If every job ahead uses its whole time limit. Null if that does not settle it. */
          expectedStart: nullable(t.string),
        },
        { preemptible: t.boolean },
      ),
    ),
  },
  /** What this process sees outside the log, which `islands` allows for. A query about the past leaves it out. */
  {
    observed: struct(
      { claimsOfDeadHolders: Strings, deadWaiters: Strings },
      /** How this host's GPUs are used at this moment, or why that cannot be told. */
      {
        use: t.readonlyArray(t.intersection([t.type({ island: t.string }), UnitUse])),
        /** Detached tasks that no process will run until a person acts. */
        unattended: t.readonlyArray(t.type({ task: t.string, name: t.string, user: t.string, reason: t.string })),
        gpuProblem: t.string,
        gpuWarnings: Strings,
        /** In a fleet, the claims whose host or holder is overdue with a pulse. */
        claimsWithLatePulses: Strings,
      },
    ),
  },
);
export type Status = t.TypeOf<typeof Status>;

const isoOrNull = (time: number | undefined): string | null =>
  time === undefined ? null : iso(Math.min(time, LATEST_DATE));

const claimStatus = (
  claim: Claim,
  user: string,
  task: Task | undefined,
  trouble: Trouble | undefined,
): ClaimStatus => ({
  id: claim.claim,
  state: claim.state,
  units: claim.units,
  epoch: claim.epoch,
  task: claim.task ?? null,
  user,
  command: claim.command ?? [],
  since: iso(claim.since),
  endsBy: isoOrNull(endsBy(claim)),
  ...(task && { name: task.spec.name, priority: priorityOf(task) }),
  ...(claim.preemptible && { preemptible: true }),
  stranded: trouble !== undefined,
  ...(trouble && {
    strandedKind: trouble.kind,
    strandedBecause: trouble.cause,
    strandedSince: iso(trouble.since),
    strandedSinceAtLatest: iso(trouble.sinceAtLatest),
  }),
  ...(claim.revoked && { revoked: true }),
  ...(claim.heldUntil !== undefined && { heldUntil: iso(claim.heldUntil) }),
});

function islandStatus(
  fleetState: FleetState,
  candidate: CandidateIsland,
  asOf: AsOf,
  earmarked: readonly string[],
): IslandStatus {
  const { id, island, inventory, figures } = candidate;
  const held = island.claims.map((claim) => {
    const context = claimContextOf(fleetState, id, claim);
    return { claim, isReserved: claim.state === "reserved", trouble: troubleIn(context, asOf) };
  });
  const byUnit = new Map(
    held.flatMap((each) => (holdsAt(each.claim, asOf.now) ? each.claim.units.map((unit) => [unit, each]) : [])),
  );
  const states = inventory.units.map((unit) => {
    const { state } = spanStateOf(conditionOf(candidate, unit, fleetState.position), byUnit.get(unit.name), undefined);
    return {
      unit: unit.name,
      state: state === "free" && earmarked.includes(unit.name) ? ("earmarked" as const) : state,
    };
  });
  const closed = whyClosed(candidate);
  return {
    id,
    host: inventory.host,
    kind: inventory.kind,
    units: inventory.units.map((unit) => unit.name),
    free: states.flatMap(({ unit, state }) => (state === "free" || state === "earmarked" ? unit : [])),
    states,
    tags: [...new Set([...inventory.tags, ...candidate.host.capabilities.tags])],
    claims: held.map(({ claim, trouble }) =>
      claimStatus(claim, userOn(fleetState, claim), fleetState.tasks.get(claim.task ?? ""), trouble),
    ),
    use: inventory.units
      .flatMap(({ name }) => figures.units.get(name) ?? [])
      .filter(({ unit, since, foreign }) => foreign || since >= (byUnit.get(unit)?.trouble?.since ?? 0))
      .map((seen) => ({ ...seen, since: iso(seen.since) })),
    withdrawn: inventory.units.flatMap(({ name, withdrawn }) => (withdrawn ? { unit: name, reason: withdrawn } : [])),
    admits: admittedTo(candidate, asOf) ?? null,
    ...(closed !== undefined && { closed }),
  };
}

/** The islands, their claims and the queue. */
export function statusOf(fleetState: FleetState, asOf: AsOf): Pick<Status, "islands" | "waiting"> {
  const candidates = candidatesAt(fleetState, asOf);
  const waiters = queueOf(fleetState, asOf.now);
  const plan = planQueue(candidates, waiters, asOf.now);
  const starts = expectedStarts(candidates, plan, waiters, asOf.now);
  const earmarks = new Map(plan.earmarks.map(({ island, units }) => [island, units]));
  return {
    islands: candidates.map((candidate) => islandStatus(fleetState, candidate, asOf, earmarks.get(candidate.id) ?? [])),
    waiting: waiters.flatMap((waiter) => {
      const task = fleetState.tasks.get(waiter.task);
      if (!task) return [];
      const who = { task: waiter.task, name: task.spec.name, user: task.submitter.name };
      const reason = whyWaiting(candidates, plan, waiter, (claim) => userOn(fleetState, claim));
      return {
        ...who,
        priority: waiter.priority,
        since: iso(task.since),
        reason,
        expectedStart: isoOrNull(starts.get(waiter.task)),
        ...(waiter.preemptible && { preemptible: true }),
      };
    }),
  };
}
