import {
  type Claim,
  freeUnits,
  inQueueOrder,
  isWithheld,
  planQueue,
  type Site,
  sitesOf,
  UnitUse,
  whyClosed,
  whyWaiting,
} from "@tenure/claims";
import { oneOf, Strings, struct } from "@tenure/contracts";
import type { Moment, View } from "@tenure/log";
import { taskAggregate } from "@tenure/workflow";
import * as t from "io-ts";
import { type Context, fleetAt, fleetOf, liveClaims, userIn, waitersOf } from "../core/index.ts";
import { lateClaims } from "../fleet/late.ts";
import { glanceAtGpus } from "../gpus/index.ts";

const ClaimStatus = struct(
  {
    id: t.string,
    state: oneOf("reserved", "active"),
    units: Strings,
    epoch: t.number,
    task: t.union([t.string, t.null]),
    user: t.string,
    command: Strings,
    since: t.string,
    stranded: t.boolean,
  },
  { strandedBecause: t.string, revoked: t.boolean, heldUntil: t.string },
);
export type ClaimStatus = t.TypeOf<typeof ClaimStatus>;

const IslandStatus = struct(
  {
    id: t.string,
    host: t.string,
    kind: t.string,
    units: Strings,
    free: Strings,
    tags: Strings,
    claims: t.readonlyArray(ClaimStatus),
    /** What the host last saw on each unit, claimed or not. */
    use: t.readonlyArray(t.intersection([UnitUse, t.type({ since: t.string })])),
    withdrawn: t.readonlyArray(t.type({ unit: t.string, reason: t.string })),
  },
  /** Why it takes no new claims. */
  { closed: t.string },
);
export type IslandStatus = t.TypeOf<typeof IslandStatus>;

export const Status = struct(
  {
    position: t.string,
    /** Of the latest event about a host, an island or a task, by the store's clock. */
    time: t.string,
    islands: t.readonlyArray(IslandStatus),
    waiting: t.readonlyArray(
      t.type({ task: t.string, name: t.string, user: t.string, priority: t.number, since: t.string, reason: t.string }),
    ),
  },
  /** What this process sees outside the log. A query about the past leaves it out. */
  {
    observed: struct(
      { claimsOfDeadHolders: Strings, deadWaiters: Strings },
      /** How this host's GPUs are used at this moment, or why that cannot be told. */
      {
        use: t.readonlyArray(t.intersection([t.type({ island: t.string }), UnitUse])),
        gpuProblem: t.string,
        /** In a fleet, the claims whose host or holder is overdue with a pulse. */
        claimsWithLatePulses: Strings,
      },
    ),
  },
);
export type Status = t.TypeOf<typeof Status>;

const iso = (time: number): string => new Date(time).toISOString();

const claimStatus = (claim: Claim, user: string): ClaimStatus => ({
  id: claim.claim,
  state: claim.state,
  units: claim.units,
  epoch: claim.epoch,
  task: claim.task ?? null,
  user,
  command: claim.command ?? [],
  since: iso(claim.since),
  stranded: claim.stranded !== undefined,
  ...(claim.stranded && { strandedBecause: claim.stranded.why }),
  ...(claim.revoked && { revoked: true }),
  ...(claim.heldUntil !== undefined && { heldUntil: iso(claim.heldUntil) }),
});

function islandStatus(site: Site, now: number, userOf: (claim: Claim) => string): IslandStatus {
  const { id, island, inventory, figures } = site;
  const closed = whyClosed(site);
  return {
    id,
    host: inventory.host,
    kind: inventory.kind,
    units: inventory.units.map((unit) => unit.name),
    free: freeUnits(island, now).flatMap(({ name }) => (isWithheld(figures.units.get(name)) ? [] : name)),
    tags: [...new Set([...inventory.tags, ...site.host.capabilities.tags])],
    claims: island.claims.map((claim) => claimStatus(claim, userOf(claim))),
    use: inventory.units
      .flatMap(({ name }) => figures.units.get(name) ?? [])
      .map((seen) => ({ ...seen, since: iso(seen.since) })),
    withdrawn: inventory.units.flatMap(({ name, withdrawn }) => (withdrawn ? { unit: name, reason: withdrawn } : [])),
    ...(closed !== undefined && { closed }),
  };
}

/** Takes its time from the log, so that the same position always gives the same answer. */
export function statusOf(view: View): Status {
  const now = view.recordedAt;
  const sites = sitesOf(fleetOf(view), now);
  const userOf = userIn(view);
  const waiters = inQueueOrder(waitersOf(view));
  const plan = planQueue(sites, waiters, now);
  const waiting = waiters.flatMap((waiter) => {
    const task = view.peek(taskAggregate, waiter.task);
    if (!task) return [];
    const who = { task: waiter.task, name: task.spec.name, user: task.submitter.name };
    return {
      ...who,
      priority: waiter.priority,
      since: iso(task.since),
      reason: whyWaiting(sites, plan, waiter, userOf),
    };
  });
  return {
    position: String(view.position),
    time: iso(now),
    islands: sites.map((site) => islandStatus(site, now, userOf)),
    waiting,
  };
}

async function observedGpus(context: Context): Promise<Pick<NonNullable<Status["observed"]>, "use" | "gpuProblem">> {
  const { reading, uses } = await glanceAtGpus(context);
  if (reading.kind === "absent") return {};
  if (reading.kind === "failed") return { gpuProblem: reading.why };
  return { use: [...uses].flatMap(([island, units]) => units.map((use) => ({ island, ...use }))) };
}

export async function status(context: Context, at?: Moment): Promise<Status> {
  const gpus = at ? {} : await observedGpus(context);
  const view = await fleetAt(context, at);
  const logged = statusOf(view);
  if (at) return logged;
  const { machine } = context;
  const claimsOfDeadHolders = liveClaims(view)
    .filter(({ claim }) => claim.heldUntil === undefined && machine.presenceOf(claim.holder) === "gone")
    .map(({ claim }) => claim.claim);
  const deadWaiters = logged.waiting.flatMap(({ task }) => {
    const owner = view.peek(taskAggregate, task)?.owner;
    return owner && machine.presenceOf(owner.process) === "gone" ? task : [];
  });
  const late = (await lateClaims(context)).map(({ claim }) => claim);
  const pulses = late.length > 0 && { claimsWithLatePulses: late };
  return { ...logged, observed: { claimsOfDeadHolders, deadWaiters, ...pulses, ...gpus } };
}
