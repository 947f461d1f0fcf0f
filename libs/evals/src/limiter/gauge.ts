import type { Measurement } from "./cohort.ts";

/** How a server answers while no call waits or slows another. */
interface Idle {
  readonly level: number;
  readonly msPerToken: number;
}

/** Estimates how many calls a server works on at once: the answers that it gives in the time that one takes when idle. */
export class Gauge {
  #idle: Idle | undefined;
  #total = { answers: 0, ms: 0, tokens: 0 };
  /** A count of answers in which each fades over `spanMs`. */
  #recent = { answers: 0, at: 0, spanMs: 0 };

  /** The server is taken to be idle with `firstCalls`, until a measurement shows better. */
  constructor(private readonly firstCalls: number) {}

  /** Unknown until the first few answers have come, as is `busy`. */
  get idleMsPerToken(): number | undefined {
    return this.#idle?.msPerToken;
  }

  get busy(): number | undefined {
    if (this.#idle === undefined) return undefined;
    // The first answers were the shortest, so the span may be less than a usual answer's time.
    const idleMs = (this.#idle.msPerToken * this.#total.tokens) / this.#total.answers;
    return this.#recent.answers * Math.max(1, idleMs / this.#recent.spanMs);
  }

  /** `now` counts from the first call. */
  answered(ms: number, tokens: number, servers: number, now: number): void {
    const [total, recent] = [this.#total, this.#recent];
    total.answers += 1;
    total.ms += ms;
    total.tokens += tokens;
    recent.answers = recent.answers * (this.#idle ? Math.exp((recent.at - now) / recent.spanMs) : 1) + 1 / servers;
    recent.at = now;
    if (this.#idle || total.answers < Math.max(2, this.firstCalls / 2)) return;
    this.#idle = { level: this.firstCalls, msPerToken: total.ms / total.tokens };
    recent.spanMs = now;
  }

  measured(measurement: Measurement): void {
    if (this.slowdownOf(measurement) < 1 || measurement.level <= (this.#idle?.level ?? 0)) this.#idle = measurement;
  }

  /** Starts afresh from a measurement that is known to be of an idle server. Later calls may be unlike the first. */
  reset(idle: Measurement): void {
    const { level, meanMs, msPerToken } = idle;
    this.#idle = idle;
    this.#total = { answers: level, ms: level * meanMs, tokens: (level * meanMs) / msPerToken };
    this.#recent = { ...this.#recent, answers: level, spanMs: meanMs };
  }

  /** How many times as slow its calls were as on an idle server. */
  slowdownOf({ msPerToken }: Measurement): number {
    return msPerToken / (this.#idle?.msPerToken ?? msPerToken);
  }
}
