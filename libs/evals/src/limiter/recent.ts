/** A sum in which each amount fades with its age. A steady flow keeps it at what comes in `spanMs`. */
export class RecentSum {
  #sum = 0;
  #at: number | undefined;

  constructor(readonly spanMs: number) {}

  add(amount: number, now: number): number {
    this.#sum = this.#sum * Math.exp(((this.#at ?? now) - now) / this.spanMs) + amount;
    this.#at = now;
    return this.#sum;
  }
}
