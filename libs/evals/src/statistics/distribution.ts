/** Measurements kept to three significant digits, so that millions take a few thousand counters. */
export class Distribution {
  readonly #counts = new Map<number, number>();
  #size = 0;
  #sum = 0;

  add(value: number): void {
    const rounded = Number(value.toPrecision(3));
    this.#counts.set(rounded, (this.#counts.get(rounded) ?? 0) + 1);
    this.#size += 1;
    this.#sum += value;
  }

  /** The percentiles are by nearest rank. */
  describe(): { mean: number; p50: number; p95: number } | undefined {
    if (this.#size === 0) return undefined;
    const ascending = [...this.#counts].sort(([a], [b]) => a - b);
    const percentile = (percent: number): number => {
      let rank = Math.ceil((percent * this.#size) / 100);
      for (const [value, count] of ascending) {
        rank -= count;
        if (rank <= 0) return value;
      }
      return 0;
    };
    return { mean: Number((this.#sum / this.#size).toPrecision(6)), p50: percentile(50), p95: percentile(95) };
  }
}
