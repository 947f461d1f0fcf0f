import type { Replicas } from "../suite/index.ts";
import type { Throughput } from "./throughput.ts";

export interface LiveReplica {
  /** It is `asking` until the queue has said whether units are free, and `waiting` if none were. */
  readonly state: "asking" | "waiting" | "starting" | "ready" | "stopping";
  readonly preemptible: boolean;
  readonly inFlight: number;
  /** It has failed a call, and has yet to show that it is still alive. */
  readonly isInDoubt: boolean;
  /** When it entered its state. */
  readonly since: number;
}

/** One served target at one moment. */
export interface Pool<Replica extends LiveReplica> extends Replicas {
  readonly now: number;
  /** Oldest first. */
  readonly replicas: readonly Replica[];
  /** The cases that still need the target, those in flight included. */
  readonly left: number;
  /** How long the latest replica took to be ready. */
  readonly startupMs: number | undefined;
  readonly throughput: Pick<Throughput, "isMeasured" | "msPerCase">;
  /** Replicas that were given up. None is replaced. */
  readonly failures: number;
  /** The latest one's host could not start it, and no other host has been asked since. */
  readonly mayTryElsewhere: boolean;
  /** How the latest one ended, of those that failed or had units. */
  readonly lastEnd: "released" | "preempted" | "failed" | undefined;
  /** How the first replicas of the run's other targets stand. They come before any further one of this target. */
  readonly others: "asking" | "waiting" | "placed";
  /** Pre-emptible claims can be had. */
  readonly mayBorrow: boolean;
}

export type Scaling<Replica> =
  { readonly kind: "add"; readonly preemptible: boolean } | { readonly kind: "release"; readonly replica: Replica };

type AnyPool = Pool<LiveReplica>;

/** A GPU takes about this many calls at once. With fewer cases for each, further replicas wait for a measurement. */
const CASES_WORTH_A_REPLICA = 128;
/** A replica is asked for if the work will outlast its start-up by this much, and kept while the work outlasts it at all. */
const MARGIN = 1.25;
/** A replica that takes twice as long to start as the latest did, and this much more, is no longer counted on. */
const LATE_MS = 2000;

export const hasUnits = ({ state }: LiveReplica): boolean => state === "starting" || state === "ready";

const inState = <Replica extends LiveReplica>({ replicas }: Pool<Replica>, state: LiveReplica["state"]): Replica[] =>
  replicas.filter((replica) => replica.state === state);

const notStarted = ({ left, replicas }: AnyPool): number =>
  replicas.reduce((cases, { inFlight }) => cases - inFlight, left);

const isLate = ({ now, startupMs }: AnyPool, { state, since }: LiveReplica): boolean =>
  state !== "ready" && startupMs !== undefined && now - since > 2 * startupMs + LATE_MS;

const startingOnTime = (pool: AnyPool): LiveReplica[] =>
  inState(pool, "starting").filter((each) => !isLate(pool, each));

const idleIn = <Replica extends LiveReplica>(pool: Pool<Replica>): Replica[] =>
  inState(pool, "ready").filter(({ inFlight }) => inFlight === 0);

/** The cases that a replica would find if it started now, after one for each replica that is already starting. */
function casesAfterStartup(pool: AnyPool, margin: number): number {
  const { now, startupMs, throughput } = pool;
  if (startupMs === undefined) return 0;
  const starting = startingOnTime(pool);
  const workMs = starting.reduce(
    (ms, { since }) => ms + (margin - 1) * startupMs + Math.min(now - since, startupMs),
    inState(pool, "ready").length * margin * startupMs,
  );
  return notStarted(pool) - starting.length - (workMs && workMs / throughput.msPerCase);
}

/** How many replicas are worth having beyond those that have units. */
function wanted(pool: AnyPool, margin: number): number {
  const { left, min, replicas, throughput } = pool;
  const running = replicas.filter(hasUnits).length;
  const guess = throughput.isMeasured ? 1 : Math.max(min, Math.floor(left / CASES_WORTH_A_REPLICA));
  const most = notStarted(pool) - idleIn(pool).length - startingOnTime(pool).length;
  return Math.max(0, Math.min(most, Math.max(guess - running, Math.floor(casesAfterStartup(pool, margin)))));
}

function surplusOf<Replica extends LiveReplica>(pool: Pool<Replica>): Replica | undefined {
  const { left, replicas, lastEnd } = pool;
  if (left === 0) return replicas.find(({ state }) => state !== "stopping");
  const lastToGo = (some: Replica[]): Replica | undefined => some.findLast((each) => each.preemptible) ?? some.at(-1);
  const idle = idleIn(pool);
  const starting = inState(pool, "starting");
  if (starting.length > 0 && notStarted(pool) <= idle.length) return lastToGo(starting);
  if (notStarted(pool) < idle.length && !replicas.some(({ isInDoubt }) => isInDoubt)) return lastToGo(idle);
  const waiting = inState(pool, "waiting");
  const isHopeless = lastEnd === "failed" && !replicas.some(hasUnits);
  return waiting.length > (isHopeless ? 0 : wanted(pool, 1)) ? lastToGo(waiting) : undefined;
}

function additionTo(pool: AnyPool): { readonly preemptible: boolean } | undefined {
  const { replicas, min, max, failures, lastEnd, others, mayBorrow } = pool;
  const ordinary = replicas.filter(({ preemptible }) => !preemptible);
  const queued = replicas.filter((replica) => !hasUnits(replica));
  const mayStartOver = pool.mayTryElsewhere && replicas.length === 0;
  if (pool.left === 0 || (lastEnd === "failed" && inState(pool, "ready").length === 0 && !mayStartOver))
    return undefined;
  // How it ends decides whether it is replaced.
  if (inState(pool, "stopping").length > 0) return undefined;
  if (queued.length === replicas.length) return ordinary.length === 0 ? { preemptible: false } : undefined;
  // Between the turns of the last conversations it would seem, again and again, that there was work for one more.
  if (lastEnd === "released" && inState(pool, "ready").length > 0) return undefined;
  if (others === "asking" || replicas.length >= max - failures || queued.length >= wanted(pool, MARGIN))
    return undefined;
  if (ordinary.length < (others === "waiting" ? 1 : min)) return { preemptible: false };
  // One at a time, so that targets share the free units and a large `max` does not fill the queue.
  return mayBorrow && queued.every(({ preemptible, state }) => !preemptible && state === "waiting")
    ? { preemptible: true }
    : undefined;
}

/** The next change to make, if any. Ask again after each. */
export function scale<Replica extends LiveReplica>(pool: Pool<Replica>): Scaling<Replica> | undefined {
  const replica = surplusOf(pool);
  if (replica) return { kind: "release", replica };
  const addition = additionTo(pool);
  return addition && { kind: "add", ...addition };
}

/** A call that is queued inside one server cannot move to another, so few should be while others might take them. */
const QUEUED_PER_BUSY = 4;
const SHARE_OF_LEFT = 1 / 4;

interface Calls {
  /** The most that could be in flight, given the cases and the user's concurrency. */
  readonly possible: number;
  /** Under automatic concurrency, how many the servers work on at once. */
  readonly busy: number | undefined;
}

/** A cap on the calls in flight, which keeps work for replicas that are starting, may yet come, or finish first. */
export function mostInFlight(pool: AnyPool, { possible, busy = Infinity }: Calls): number {
  const { left, max } = pool;
  const ready = inState(pool, "ready").length;
  const coming = inState(pool, "asking").length + startingOnTime(pool).length;
  const share = coming === 0 ? Infinity : (possible * ready) / (ready + coming);
  const needed = max === 1 ? Infinity : Math.max(QUEUED_PER_BUSY * Math.max(busy, ready), SHARE_OF_LEFT * left);
  return Math.ceil(Math.min(share, needed));
}
