/** A full server keeps this many calls for each that it works on, so that a freed slot never stands empty. */
const HELD_PER_SERVED = 2;
const FEWEST_ANSWERS_AVERAGED = 48;

/**
 * Sees a server's queue in streamed answers, whose first token is late by the time that they waited. That shows a full
 * server sooner than any probe. A long queue is worth avoiding, since it slows some servers, such as llama.cpp's.
 */
export class QueueWatch {
  /** Over the latest answers. */
  readonly #means = { level: 0, ms: 0, writingMs: 0, busy: 0 };
  #answers = 0;
  #soonestMs = Number.POSITIVE_INFINITY;

  /** `level` counts the calls that the server held when this one came. It is known to work on `busy` at once, or more. */
  answered(level: number, busy: number, ms: number, firstTokenMs: number): void {
    const means = this.#means;
    const weight = 1 / Math.min(++this.#answers, Math.max(FEWEST_ANSWERS_AVERAGED, means.level / 4));
    means.level += weight * (level - means.level);
    means.busy += weight * (busy - means.busy);
    means.ms += weight * (ms - means.ms);
    means.writingMs += weight * (ms - firstTokenMs - means.writingMs);
    this.#soonestMs = Math.min(this.#soonestMs, firstTokenMs);
  }

  /** The most calls worth sending to one server. */
  get most(): number {
    const { level, ms, writingMs, busy } = this.#means;
    // Where answers are written in no time, waiting cannot be told from reading the prompt.
    if (writingMs < this.#soonestMs) return Number.POSITIVE_INFINITY;
    const served = Math.max(busy, (level * (writingMs + this.#soonestMs)) / ms);
    // The fewer calls wait, the less sure it is that the server is full.
    return Math.ceil(served * Math.max(HELD_PER_SERVED, served / Math.max(0, level - served)));
  }
}
