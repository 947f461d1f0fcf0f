import { gains, type Measurement } from "./cohort.ts";
import type { Gauge } from "./gauge.ts";

/** Twice the calls are worth having if they give this many times the throughput. */
const WORTHWHILE = 1.04;
/** If they give this many times, the server was idle with the fewer. */
const NEARLY_DOUBLE = 1.6;
/** A server whose throughput has risen this much by itself has grown. */
const GROWN = 1.25;

/** The best limit usually makes calls between this many times as slow as on an idle server. */
const [LEAST_SLOWDOWN, MOST_SLOWDOWN] = [1.5, 16];
/** How many measurements follow a failed probe before the next. Outside that range, one is likelier to do harm. */
const [REST, LONG_REST] = [3, 24];

type Direction = "down" | "up";

/** Halves or doubles a limit for one measurement at a time, and keeps the better of the two. */
export class Probes {
  /** During a probe, the limit to go back to and what it gave. */
  #home: (Measurement & { readonly limit: number }) | undefined;
  #last: Measurement | undefined;
  /** The measurements since a probe last failed. */
  readonly #rested: Record<Direction, number> = { down: REST, up: 0 };

  constructor(
    private readonly gauge: Gauge,
    private readonly most: number,
  ) {}

  /** Gives up a probe, if one is under way, and gives the limit from before it. */
  cancel(limit: number): number {
    const before = this.#home?.limit ?? limit;
    this.#home = undefined;
    return before;
  }

  /** A leap may have gone too far, so the next probe is down. */
  afterLeap(): void {
    this.#home = undefined;
    this.#rested.down = Math.max(this.#rested.down, REST);
  }

  /** Takes what `limit` gave, and says which to measure next. */
  next(limit: number, here: Measurement): number {
    const [home, last] = [this.#home, this.#last];
    this.#home = undefined;
    this.#last = here;
    this.gauge.measured(here);
    if (home === undefined) {
      // A small server's answers are too few for the gauge to show that it has grown.
      const hasGrown = last && gains(here, last, GROWN) && this.gauge.slowdownOf(here) < LEAST_SLOWDOWN;
      return hasGrown ? Math.min(2 * limit, this.most) : this.#probeFrom(limit, here);
    }
    const direction = limit < home.limit ? "down" : "up";
    if (this.#isBetter(here, home, direction)) {
      this.#rested[direction === "down" ? "up" : "down"] = 0;
      return this.#probeFrom(limit, here);
    }
    this.#rested[direction] = 0;
    this.#last = home;
    if (direction === "down" && gains(home, here, NEARLY_DOUBLE)) this.gauge.reset(home);
    return home.limit;
  }

  #probeFrom(limit: number, here: Measurement): number {
    const isDue = (direction: Direction): boolean =>
      ++this.#rested[direction] > (this.#isUsual(here, direction) ? REST : LONG_REST);
    const [down, up] = [isDue("down") && limit > 1, isDue("up") && limit < this.most];
    if (!down && !up) return limit;
    this.#home = { ...here, limit };
    return down ? Math.ceil(limit / 2) : Math.min(2 * limit, this.most);
  }

  #isUsual(from: Measurement, direction: Direction): boolean {
    const slowdown = this.gauge.slowdownOf(from);
    return direction === "down" ? slowdown / 2 >= LEAST_SLOWDOWN : slowdown * 2 <= MOST_SLOWDOWN;
  }

  /**
   * The lower of two levels wins unless the higher clearly gains. But an unusually low one must itself gain: where no
   * call waits, nothing would show that the server could now take more.
   */
  #isBetter(probe: Measurement, home: Measurement, direction: Direction): boolean {
    if (direction === "down" && this.#isUsual(home, direction)) return !gains(home, probe, WORTHWHILE);
    return gains(probe, home, WORTHWHILE);
  }
}
