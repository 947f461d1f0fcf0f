import type { Ticket } from "./throttle.ts";

/** What a server did at one level of concurrency. */
export interface Measurement {
  /** The mean number of calls in flight. */
  readonly level: number;
  readonly meanMs: number;
  readonly msPerToken: number;
  /** The standard error of `msPerToken`, as a share of it. */
  readonly error: number;
}

/** In tokens a millisecond, by Little's law. Unlike a count of answers, it does not jump when they come in bunches. */
const throughputOf = ({ level, msPerToken }: Measurement): number => level / msPerToken;

/** Whether one's throughput is over `factor` times the other's, by more than chance would explain. */
export const gains = (one: Measurement, other: Measurement, factor: number): boolean =>
  throughputOf(one) / throughputOf(other) > factor + Math.hypot(one.error, other.error);

/** Consecutive calls, measured once all have ended. The first to end would be the shortest, and no fair sample. */
export class Cohort {
  #ended = 0;
  readonly #sums = { answers: 0, level: 0, ms: 0, tokens: 0, msSquared: 0, tokensSquared: 0, product: 0 };

  constructor(
    private readonly firstCall: number,
    private readonly size: number,
  ) {}

  get isComplete(): boolean {
    return this.#ended === this.size;
  }

  /** `tokens` is undefined for a call that was not answered. */
  ended({ call, level }: Ticket, ms: number, tokens: number | undefined): void {
    if (call < this.firstCall || call >= this.firstCall + this.size) return;
    this.#ended += 1;
    if (tokens === undefined) return;
    const sums = this.#sums;
    sums.answers += 1;
    sums.level += level;
    sums.ms += ms;
    sums.tokens += tokens;
    sums.msSquared += ms * ms;
    sums.tokensSquared += tokens * tokens;
    sums.product += ms * tokens;
  }

  /** Nothing if most of its calls failed. */
  get measurement(): Measurement | undefined {
    const { answers, level, ms, tokens, msSquared, tokensSquared, product } = this.#sums;
    if (2 * answers < this.size) return undefined;
    const msPerToken = ms / tokens;
    const residue = msSquared - 2 * msPerToken * product + msPerToken ** 2 * tokensSquared;
    return { level: level / answers, meanMs: ms / answers, msPerToken, error: Math.sqrt(Math.max(0, residue)) / ms };
  }
}
