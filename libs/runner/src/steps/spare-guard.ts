import { ignoreExpected, type Occupant, type Placement } from "@tenure/contracts";
import type { Guard, JobSpec, Machine } from "@tenure/host";

/** A guard that is started ahead of its job, so that it can pass the gate in the same append as the claim. */
export class SpareGuard {
  private starting: Promise<Guard> | undefined;
  private ready: Guard | undefined;
  private readonly dead = new WeakSet<Guard>();

  constructor(
    private readonly machine: Machine,
    private readonly spec: JobSpec,
  ) {}

  /** What a claim can name as its occupant, once the guard is ready. One that has died is dropped. */
  offer(): Occupant | undefined {
    if (this.ready && this.dead.has(this.ready)) void this.discard();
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
    void guard.exit.then(() => this.dead.add(guard));
  }

  /** Hands it over to a job whose first member is on this host. */
  async takeFor([first]: readonly Placement[]): Promise<Guard | undefined> {
    return first?.host === this.machine.self.host ? this.take() : undefined;
  }

  async discard(): Promise<void> {
    const guard = await this.take();
    if (guard) await this.machine.evict(guard.occupant, 0);
  }

  /** One that failed to start is no loss: the job starts another, and reports the cause. */
  private async take(): Promise<Guard | undefined> {
    const { starting } = this;
    [this.starting, this.ready] = [undefined, undefined];
    return starting?.catch(ignoreExpected);
  }
}
