import { Cohort, type Measurement } from "./cohort.ts";
import { DeadlineGuard } from "./deadline.ts";
import { Gauge } from "./gauge.ts";
import { Probes } from "./probes.ts";
import type { TargetTraits } from "./settings.ts";
import type { Ticket } from "./throttle.ts";
import { QueueWatch } from "./waiting.ts";

interface Ending {
  /** The work in the answer, if there was one. */
  readonly tokens: number | undefined;
  readonly firstTokenMs: number | undefined;
  readonly isRetry: boolean;
  /** With the call that ends. */
  readonly inFlight: number;
}

/** Until the first answer nothing is known, so a server that takes one call at a time gets this long for each. */
const FIRST_CALL_MS = 4000;
const [FEWEST_FIRST_CALLS, MOST_FIRST_CALLS] = [2, 8];

/**
 * A leap sets the limit to this many times the calls that the server works on. With less, a large server takes too many
 * rounds to fill, and one that slows with each call in its batch is left short.
 */
const LEAP = 8;
/** A leap needs the server to be this many times as busy as during the last measurement, and moves the limit as much. */
const BUSIER = 1.25;

const [SMALLEST_COHORT, LARGEST_COHORT, COHORTS_PER_RUN] = [32, 4096, 16];
/** A level counts as reached by this share of its calls. */
const FILLED = 0.8;
/** A call that fails after this share of the time-out has timed out, since timers are not exact. */
const TIMED_OUT = 0.95;
const SHORTEST_MS = 0.01;

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

/**
 * Finds how many calls at once a server needs for its full throughput, when it queues the excess and never refuses.
 * Too few waste the server, and too many only wait. So the limit leaps up whenever answers come faster than before,
 * and probes then trim it. Time-outs and a visible queue hold it down. Every level in here is that of one server.
 */
export class Saturation {
  readonly #firstCalls: number;
  readonly #most: number;
  readonly #gauge: Gauge;
  readonly #probes: Probes;
  readonly #guard: DeadlineGuard;
  readonly #queue = new QueueWatch();
  #servers = 1;
  #wanted: number;
  #safe = Number.POSITIVE_INFINITY;
  #cohort!: Cohort;
  #busiest = 0;
  #busyEnoughToLeap = 0;
  #beganAt: number | undefined;
  #sent = 0;

  constructor({ timeoutMs, mostPerServer }: TargetTraits) {
    this.#firstCalls = clamp(Math.floor(timeoutMs / FIRST_CALL_MS), FEWEST_FIRST_CALLS, MOST_FIRST_CALLS);
    this.#most = mostPerServer;
    this.#gauge = new Gauge(this.#firstCalls);
    this.#probes = new Probes(this.#gauge, mostPerServer);
    this.#guard = new DeadlineGuard(timeoutMs);
    this.#wanted = this.#firstCalls;
    this.#moveTo(this.#wanted);
  }

  /** For all servers together, as is `busy`. */
  get limit(): number {
    return Math.min(this.#wanted, this.#safe, Math.max(this.#firstCalls, this.#queue.most)) * this.#servers;
  }

  /** Roughly how many calls the servers work on at once, at full speed. The others only wait. */
  get busy(): number | undefined {
    const { busy } = this.#gauge;
    return busy && busy * this.#servers;
  }

  /** The servers are taken to be alike, and to share the calls evenly. */
  setServers(servers: number): void {
    this.#servers = servers;
    this.#moveTo(this.#probes.cancel(this.#wanted));
  }

  started({ call, at }: Ticket): void {
    this.#beganAt ??= at;
    this.#sent = call;
  }

  ended(ticket: Ticket, { tokens, firstTokenMs, isRetry, inFlight }: Ending, now: number): void {
    const ms = Math.max(now - ticket.at, SHORTEST_MS);
    const elapsedMs = Math.max(now - (this.#beganAt ?? now), SHORTEST_MS);
    // The first calls go out together, so each has the company of all.
    const level =
      (ticket.call <= this.#firstCalls ? Math.min(inFlight, this.#firstCalls) : ticket.level) / this.#servers;
    if (tokens !== undefined) {
      this.#gauge.answered(ms, tokens, this.#servers, elapsedMs);
      const { busy, idleMsPerToken } = this.#gauge;
      this.#guard.ended(level, ms, tokens, elapsedMs);
      if (idleMsPerToken !== undefined) this.#safe = this.#guard.most(idleMsPerToken);
      if (firstTokenMs !== undefined) this.#queue.answered(level, busy ?? 0, ms, firstTokenMs);
      // When the cases run out, the last calls speed up.
      if (busy !== undefined && inFlight >= FILLED * ticket.level) this.#leap(busy);
    } else if (ms >= TIMED_OUT * this.#guard.timeoutMs && !isRetry) {
      // Only the first time counts, since a call may be too long for any server.
      this.#guard.ended(level, ms, undefined, elapsedMs);
      this.#safe = this.#guard.most(this.#gauge.idleMsPerToken ?? 0);
    }
    this.#cohort.ended(ticket, ms, tokens);
    if (this.#cohort.isComplete) this.#review(this.#cohort.measurement);
  }

  #leap(busy: number): void {
    this.#busiest = Math.max(this.#busiest, busy);
    const wanted = Math.min(Math.round(LEAP * Math.min(busy, this.#wanted)), this.#most);
    const isFarEnough = wanted > this.#wanted && wanted >= Math.min(BUSIER * this.#wanted, this.#most);
    if (busy <= this.#busyEnoughToLeap || !isFarEnough) return;
    this.#busyEnoughToLeap = busy;
    this.#probes.afterLeap();
    this.#moveTo(wanted);
  }

  #review(measured: Measurement | undefined): void {
    const before = this.#wanted;
    // If something else held the calls back, such as refusals or a lack of cases, this limit was not put to the test.
    const here = measured && { ...measured, level: measured.level / this.#servers };
    this.#moveTo(here && here.level >= FILLED * before ? this.#probes.next(before, here) : this.#probes.cancel(before));
    // A count of n varies by its root. Fewer calls leave a server less busy, which says nothing of how busy it can be.
    const usual = BUSIER * this.#busiest + Math.sqrt(this.#busiest);
    this.#busyEnoughToLeap = this.#wanted > before ? Math.max(usual, this.#busyEnoughToLeap) : usual;
    this.#busiest = 0;
  }

  /** Cohorts grow with the run, so that a long one is measured finely. Calls sent while the level changes are left out. */
  #moveTo(wanted: number): void {
    this.#wanted = wanted;
    const size = clamp(Math.ceil(this.#sent / COHORTS_PER_RUN), Math.max(SMALLEST_COHORT, this.limit), LARGEST_COHORT);
    this.#cohort = new Cohort(this.#sent + this.limit + 1, size);
  }
}
