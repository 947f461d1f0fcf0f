import { Cohort, type Measurement, throughputOf } from "./cohort.ts";
import { DeadlineGuard } from "./deadline.ts";
import { RecentSum } from "./recent.ts";
import type { Ticket } from "./throttle.ts";

export interface SaturationSettings {
  readonly timeoutMs: number;
  readonly mostPerServer: number;
}

interface Ending {
  /** The work in the answer, if there was one. */
  readonly tokens: number | undefined;
  readonly isRetry: boolean;
  /** With the call that ends. */
  readonly inFlight: number;
}

/** Until the first answer nothing is known, so a server that takes one call at a time gets this long for each. */
const FIRST_CALL_MS = 4000;
const [FEWEST_FIRST_CALLS, MOST_FIRST_CALLS] = [2, 8];

/** A leap sets the limit to this many times the calls that the server answers in the time of one. */
const LEAP = 8;
/** After a measurement, the next leap needs answers to come this many times as fast as they ever did during it. */
const FASTER = 1.25;

/** Twice the calls are worth having if they give this many times the throughput. */
const WORTHWHILE = 1.04;

/** The best limit usually makes calls between this many times as slow as on an idle server. */
const [LEAST_SLOWDOWN, MOST_SLOWDOWN] = [1.5, 16];
/** How many measurements follow a failed probe before the next. Outside that range, one is likelier to do harm. */
const [REST, LONG_REST] = [3, 24];

const [SMALLEST_COHORT, LARGEST_COHORT] = [32, 4096];

/** How a server answers when it has few calls. */
interface Idle {
  readonly level: number;
  readonly msPerToken: number;
}

/**
 * Finds how many calls at once a server needs for its full throughput, when it queues the excess and never refuses.
 * Too few waste the server, and too many only wait. So the limit leaps up whenever answers come faster than before,
 * and is then trimmed by probes, which halve or double it for one cohort of calls and keep the better level.
 */
export class Saturation {
  readonly #guard: DeadlineGuard;
  readonly #mostPerServer: number;
  readonly #firstCalls: number;
  #servers = 1;
  /** For one server, as are the two below. */
  #wanted: number;
  #safe = Number.POSITIVE_INFINITY;
  /** It begins once the first few have shown how long one takes. */
  #recentAnswers: RecentSum | undefined;
  #pace: number | undefined;
  #fastestPace = 0;
  #paceToLeap = 0;

  #beganAt: number | undefined;
  #sent = 0;
  readonly #total = { answers: 0, ms: 0, tokens: 0 };
  #idle: Idle | undefined;
  #cohort: Cohort | undefined;
  #last: Measurement | undefined;
  /** During a probe, the limit to go back to and what it gave. */
  #home: (Measurement & { readonly wanted: number }) | undefined;
  /** Measurements since a probe last failed, for each direction. */
  readonly #rested = { down: REST, up: 0 };

  constructor({ timeoutMs, mostPerServer }: SaturationSettings) {
    this.#guard = new DeadlineGuard(timeoutMs);
    this.#mostPerServer = mostPerServer;
    this.#firstCalls = clamp(Math.floor(timeoutMs / FIRST_CALL_MS), FEWEST_FIRST_CALLS, MOST_FIRST_CALLS);
    this.#wanted = this.#firstCalls;
  }

  get limit(): number {
    return Math.min(this.#wanted, this.#safe) * this.#servers;
  }

  /** Roughly how many calls the servers work on at once, at full speed. The others only wait. */
  get busy(): number | undefined {
    return this.#pace && this.#pace * this.#servers;
  }

  /** The servers are taken to be alike, and to share the calls evenly. */
  setServers(servers: number): void {
    this.#servers = servers;
    this.#moveTo(this.#home?.wanted ?? this.#wanted);
  }

  started({ call, at }: Ticket): void {
    this.#beganAt ??= at;
    this.#sent = call;
  }

  ended(ticket: Ticket, { tokens, isRetry, inFlight }: Ending, now: number): void {
    const ms = Math.max(now - ticket.at, SHORTEST_MS);
    const elapsedMs = Math.max(now - (this.#beganAt ?? now), SHORTEST_MS);
    if (tokens !== undefined) this.#count(ms, tokens, elapsedMs);
    // A call that times out again may be too long for any server.
    if (tokens !== undefined || (!isRetry && ms >= TIMED_OUT * this.#guard.timeoutMs)) {
      const level = ticket.call <= this.#firstCalls ? Math.min(inFlight, this.#firstCalls) : ticket.level;
      this.#guard.ended(level / this.#servers, ms, tokens, elapsedMs);
      if (this.#idle !== undefined || tokens === undefined) this.#safe = this.#guard.most(this.#idle?.msPerToken ?? 0);
    }
    if (tokens !== undefined) this.#followPace(elapsedMs, inFlight >= FILLED * ticket.level);
    this.#cohort?.ended(ticket, ms, tokens);
    if (this.#cohort?.isComplete) this.#review(this.#cohort.measurement);
  }

  #count(ms: number, tokens: number, elapsedMs: number): void {
    const total = this.#total;
    total.answers += 1;
    total.ms += ms;
    total.tokens += tokens;
    if (this.#idle || total.answers < Math.max(FEWEST_FIRST_CALLS, this.#firstCalls / 2)) return;
    this.#idle = { level: this.#firstCalls, msPerToken: total.ms / total.tokens };
    this.#recentAnswers = new RecentSum(elapsedMs);
    this.#recentAnswers.add((total.answers - 1) / this.#servers, elapsedMs);
    this.#moveTo(this.#wanted);
  }

  /** The pace is the number of answers in the time that one takes on an idle server. */
  #followPace(elapsedMs: number, hasMoreCalls: boolean): void {
    const recent = this.#recentAnswers;
    if (!recent || !this.#idle) return;
    const idleMs = (this.#idle.msPerToken * this.#total.tokens) / this.#total.answers;
    const pace = recent.add(1 / this.#servers, elapsedMs) * Math.max(1, idleMs / recent.spanMs);
    this.#pace = pace;
    this.#fastestPace = Math.max(this.#fastestPace, pace);
    if (!hasMoreCalls || pace <= this.#paceToLeap || this.#wanted === this.#mostPerServer) return;
    if (LEAP * pace < Math.min(FASTER * this.#wanted, this.#mostPerServer)) return;
    this.#paceToLeap = pace;
    this.#leapTo(LEAP * Math.min(pace, this.#wanted));
  }

  #leapTo(wanted: number): void {
    this.#rested.down = Math.max(this.#rested.down, REST);
    this.#moveTo(Math.min(Math.round(wanted), this.#mostPerServer));
  }

  #review(measured: Measurement | undefined): void {
    const home = this.#home;
    this.#paceToLeap = Math.max(FASTER * this.#fastestPace + Math.sqrt(this.#fastestPace), home ? this.#paceToLeap : 0);
    this.#fastestPace = 0;
    // If something else held the calls back, such as refusals or a lack of cases, this limit was not put to the test.
    if (measured === undefined || measured.level < FILLED * this.#wanted * this.#servers) {
      this.#moveTo(home?.wanted ?? this.#wanted);
      return;
    }
    const here = { ...measured, level: measured.level / this.#servers };
    const idle = this.#idle;
    if (!idle || here.msPerToken < idle.msPerToken || here.level <= idle.level) this.#idle = here;
    const last = this.#last;
    this.#last = here;
    // A small server's answers are too few for their pace to show that it has grown.
    if (!home && last && gains(here, last, FASTER) && this.#slowdownOf(here) < LEAST_SLOWDOWN) {
      this.#leapTo(2 * this.#wanted);
      return;
    }
    if (home && !isBetter(here, home, this.#isUsual(home, here.level / home.level))) {
      this.#rested[this.#wanted < home.wanted ? "down" : "up"] = 0;
      this.#moveTo(home.wanted);
      return;
    }
    if (home) this.#rested[this.#wanted < home.wanted ? "up" : "down"] = 0;
    this.#probeFrom(here);
  }

  #probeFrom(here: Measurement): void {
    const wanted = this.#wanted;
    const isDue = (direction: "down" | "up", factor: number): boolean =>
      ++this.#rested[direction] > (this.#isUsual(here, factor) ? REST : LONG_REST);
    const [down, up] = [isDue("down", 1 / 2) && wanted > 1, isDue("up", 2) && wanted < this.#mostPerServer];
    this.#moveTo(down ? Math.ceil(wanted / 2) : up ? Math.min(2 * wanted, this.#mostPerServer) : wanted);
    if (down || up) this.#home = { ...here, wanted };
  }

  #slowdownOf({ msPerToken }: Measurement): number {
    return msPerToken / (this.#idle?.msPerToken ?? msPerToken);
  }

  #isUsual(from: Measurement, factor: number): boolean {
    const slowdown = factor * this.#slowdownOf(from);
    return factor < 1 ? slowdown >= LEAST_SLOWDOWN : slowdown <= MOST_SLOWDOWN;
  }

  /** Cohorts grow with the run, so that a long one is measured finely. Calls sent while the level changes are left out. */
  #moveTo(wanted: number): void {
    this.#wanted = wanted;
    this.#home = undefined;
    const size = clamp(Math.ceil(this.#sent / 16), Math.max(SMALLEST_COHORT, this.limit), LARGEST_COHORT);
    this.#cohort = new Cohort(this.#sent + this.limit + 1, size);
  }
}

const SHORTEST_MS = 0.01;
/** Timers are not exact. */
const TIMED_OUT = 0.95;
const FILLED = 0.8;

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

const gains = (one: Measurement, other: Measurement, factor = WORTHWHILE): boolean =>
  throughputOf(one) / throughputOf(other) > factor + Math.hypot(one.error, other.error);

/**
 * The lower of two levels wins unless the higher clearly gains. But an unusually low one must itself gain: where no
 * call waits, nothing would show that the server could now take more.
 */
function isBetter(probe: Measurement, home: Measurement, isUsual: boolean): boolean {
  return probe.level < home.level && isUsual ? !gains(home, probe) : gains(probe, home);
}
