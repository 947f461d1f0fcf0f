/** Keeps a run's spending under a cap, by taking each call in flight to cost as much as the dearest so far. */
export class Budget {
  private dearestUsd = 0;
  private answers = 0;

  constructor(
    private spent: number,
    private readonly capUsd = Number.POSITIVE_INFINITY,
  ) {}

  /** Rounded, so that a sum of fractions does not creep over a cap that it only meets. */
  get spentUsd(): number {
    return Number(this.spent.toPrecision(12));
  }

  pay(costUsd = 0): void {
    this.spent += costUsd;
    this.dearestUsd = Math.max(this.dearestUsd, costUsd);
    this.answers += 1;
  }

  /** Until a cost is known, calls start one at a time, and then one more with each answer. */
  allows(inFlight: number): boolean {
    if (this.capUsd === Number.POSITIVE_INFINITY) return true;
    if (this.dearestUsd === 0) return this.spentUsd < this.capUsd && inFlight <= this.answers;
    return Number((this.spent + (inFlight + 1) * this.dearestUsd).toPrecision(12)) <= this.capUsd;
  }
}
