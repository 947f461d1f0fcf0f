import { ignoreExpected, type Occupant } from "@tenure/contracts";
import type { Guard, JobSpec, Machine } from "@tenure/host";

/** A guard that is started ahead of its job, so that it can pass the gate in the same append as the claim. */
export class SpareGuard {
  private starting: Promise<Guard> | undefined;
  private ready: Guard | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly spec: JobSpec,
  ) {}

  /** Undefined until it is ready, and again if it dies. */
  get occupant(): Occupant | undefined {
    return this.ready?.occupant;
  }

  /** Does nothing more if there is one already. */
  async start(): Promise<void> {
    if (this.starting) return;
    const starting = this.machine.startGuard(this.spec);
    this.starting = starting;
    const guard = await starting;
    if (this.starting !== starting) return;
    this.ready = guard;
    void guard.exit.then(() => (this.ready === guard ? this.discard() : undefined));
  }

  /** Hands it over to the job. One that failed to start is no loss: the job starts another, and reports the cause. */
  async take(): Promise<Guard | undefined> {
    const { starting } = this;
    [this.starting, this.ready] = [undefined, undefined];
    return starting?.catch(ignoreExpected);
  }

  async discard(): Promise<void> {
    const guard = await this.take();
    if (guard) await this.machine.evict(guard.occupant, 0);
  }
}
