import type { ProcessRef } from "@tenure/contracts";
import type { JobExit } from "@tenure/host";
import type { Program } from "./world/guard.ts";
import { HOST_CPUS } from "./world/host.ts";
import type { Store } from "./world/store.ts";
import type { World } from "./world/world.ts";

type Environment = Readonly<Record<string, string>>;

interface Use {
  readonly claim: string;
  readonly units: readonly string[];
}

/** A command that only forged, unsigned or untrusted events ask for. */
export const FORBIDDEN = ["forbidden"];

/**
 * What the simulated processes really do, and the promises that can be checked from that alone. It uses no fold:
 * of the log it knows only which genuine commits and releases the store holds.
 */
export class Truth {
  /** The positions of the records that the simulation forged. */
  readonly junk = new Set<number>();
  /** By task: a side effect that has taken place, and has not been undone. */
  readonly published = new Set<string>();
  /** Tasks that were cancelled before their claim was committed, and have not been taken up again. */
  readonly cancelled = new Set<string>();
  /** By claim. */
  private readonly tasks = new Map<string, string>();
  readonly uses = new Set<Use>();
  /** Every use that has ended, by the world's clock. */
  readonly work: (Use & { readonly from: number; readonly to: number })[] = [];
  /** By claim. */
  readonly holders = new Map<string, ProcessRef>();
  /** By claim, its epoch, and the highest under which work had begun on its island by then. */
  private readonly committed = new Map<string, { epoch: number; mustPass: number }>();
  private readonly cpus = new Map<string, number>();
  private readonly highestEpochs = new Map<string, number>();

  constructor(
    private readonly world: World,
    store: Store,
  ) {
    store.watchers.add(({ type, text, position, stream }) => {
      if (type === "TaskOwned") this.cancelled.delete(stream.slice("task-".length));
      if (!type.startsWith("Claim") || this.junk.has(position)) return;
      const { claim, holder, epoch, cpus, task } = JSON.parse(text).data;
      if (type === "ClaimReserved") this.holders.set(claim, holder);
      if (task) this.tasks.set(claim, task);
      if (cpus) this.cpus.set(claim, cpus);
      if (type === "ClaimCommitted" && !this.committed.has(claim)) {
        this.committed.set(claim, { epoch, mustPass: this.highestEpochs.get(stream) ?? 0 });
      }
      // Whether anyone then takes the units in time is luck, so the fault is counted here.
      if (["ClaimReleased", "ClaimReaped"].includes(type) && [...this.uses].some((use) => use.claim === claim)) {
        world.fail(`Exclusive: the units of claim ${claim} were freed while its work ran.`);
      }
    });
  }

  /** Work begins on units. Gives the means to say that it has ended. */
  use(claim: string, island: string, names: readonly string[]): () => void {
    const use = { claim, units: names.map((name) => `${island}[${name}]`) };
    this.world.note("work begins", () => `${claim} on ${use.units}`);
    if (!this.committed.has(claim)) this.world.fail(`No work without a commit: claim ${claim} has none.`);
    if (this.cancelled.has(this.tasks.get(claim))) this.world.fail(`Cancelled work never starts: claim ${claim} did.`);
    this.checkEpoch(claim, `island-${island}`);
    this.uses.add(use);
    const from = this.world.now;
    return () => {
      if (!this.uses.delete(use)) return;
      this.work.push({ ...use, from, to: this.world.now });
      this.world.note("work ends", () => claim);
    };
  }

  hasClaimed(task: string): boolean {
    return [...this.tasks.values()].includes(task);
  }

  private checkEpoch(claim: string, stream: string): void {
    const { epoch = 0, mustPass = -1 } = this.committed.get(claim) ?? {};
    if (epoch <= mustPass) this.world.fail(`Epochs rise: claim ${claim} works at ${epoch}, after work at ${mustPass}.`);
    this.highestEpochs.set(stream, Math.max(epoch, this.highestEpochs.get(stream) ?? 0));
  }

  /** Called after every step. */
  checkExclusive(): void {
    if (this.uses.size < 2) return;
    const users = new Map<string, string>();
    for (const { claim, units } of this.uses) {
      for (const unit of units) {
        const other = users.get(unit) ?? claim;
        if (other !== claim) this.world.fail(`Exclusive: claims ${other} and ${claim} both work on ${unit}.`);
        users.set(unit, claim);
      }
    }
  }

  /** For a world whose islands are all on one host. */
  checkCpus(): void {
    const claims = new Set([...this.uses].map(({ claim }) => claim));
    const inUse = [...claims].reduce((sum, claim) => sum + (this.cpus.get(claim) ?? 0), 0);
    if (inUse > HOST_CPUS) this.world.fail(`Within the host: jobs work on ${inUse} of its ${HOST_CPUS} CPUs.`);
  }

  /** The programs of the simulation. Each is written `NAME LASTS_MS EXIT_CODE [PORT]`. */
  readonly launch = ([name, lastsMs, code, port]: readonly string[], env: Environment): Program => {
    const { TENURE_CLAIM: claim, TENURE_ISLAND: island, TENURE_UNITS: units, TENURE_TASK: task } = env;
    if (name === FORBIDDEN[0]) this.world.fail("Attributable: a command ran that no trusted key had signed.");
    if (["train", "serve"].includes(name) && !claim) this.world.fail(`No work without a commit: ${name} has no claim.`);
    if (name === "publish" && this.published.has(task)) this.world.fail(`A side effect of task ${task} was repeated.`);
    if (name === "serve") this.world.network.listening.add(Number(port));
    const stopUsing = claim ? this.use(claim, island, units.split(",")) : () => {};

    return {
      lastsMs: Number(lastsMs),
      code: Number(code),
      onExit: (exit: JobExit) => {
        this.world.network.listening.delete(Number(port));
        if (exit.kind !== "exited" || exit.code !== 0) return;
        if (name === "publish") this.published.add(task);
        if (name === "unpublish") this.published.delete(task);
        if (name.endsWith("publish")) this.world.note(name, () => task);
      },
      onGone: stopUsing,
    };
  };
}
