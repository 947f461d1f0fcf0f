/** Past this many cases, and a few rounds of calls, the older ones count for half. */
const RECENT_CASES = 64;
const RECENT_ROUNDS = 4;

/** How much of one replica's time a case has lately taken. */
export class Throughput {
  #replicaMs = 0;
  #cases = 0;
  #inFlight = 0;
  #ready = 0;
  #at = 0;

  /** Call it at least whenever `ready`, the number of replicas, has changed. */
  update(now: number, ready: number, inFlight: number): void {
    this.#replicaMs += this.#ready * (now - this.#at);
    [this.#at, this.#ready, this.#inFlight] = [now, ready, inFlight];
    if (this.#cases <= Math.max(RECENT_CASES, RECENT_ROUNDS * inFlight)) return;
    this.#cases /= 2;
    this.#replicaMs /= 2;
  }

  addCase(): void {
    this.#cases += 1;
  }

  /** Until a case is done, `msPerCase` is only a lower bound. */
  get isMeasured(): boolean {
    return this.#cases > 0;
  }

  /** The calls in flight count as half done. */
  get msPerCase(): number {
    return this.#replicaMs / Math.max(1, this.#cases + this.#inFlight / 2);
  }
}
