import { islandAggregate } from "@tenure/claims";
import { type Needs, plural, TenureError } from "@tenure/contracts";
import { labelOf } from "@tenure/evals/plan";
import type { TargetSpec } from "@tenure/evals/suite";
import type { Runtime } from "@tenure/runner";
import { refuseImpossible, surveyGpus } from "@tenure/runner";
import type { Execution, RunOptions } from "../execution.ts";
import { type Demand, ReplicaPool } from "./pool.ts";
import type { ServedTarget } from "./server.ts";

/** A server that asks for nothing gets one unit where there are any. On a machine with none it runs unclaimed. */
async function runsUnclaimed(runtime: Runtime, needs: Needs): Promise<boolean> {
  const hasUnits = (): boolean => runtime.state.live(islandAggregate).size > 0;
  if (Object.keys(needs).length > 0 || hasUnits()) return false;
  const { reading } = await surveyGpus(runtime, runtime.log.closed);
  return reading.kind === "cards" ? reading.cards.length + reading.lost === 0 : reading.kind === "absent";
}

/** With a time to wait, an island that fits may yet be announced. */
export async function refuseUnservable(
  runtime: Runtime,
  { name, serve: { needs } }: ServedTarget,
  { waitMs }: RunOptions,
): Promise<void> {
  if ((needs.islands ?? 1) > 1) {
    throw new TenureError("input", `The server of ${name} runs on one island. Take \`islands\` out of its needs.`);
  }
  if (waitMs === undefined && !(await runsUnclaimed(runtime, needs))) await refuseImpossible(runtime, needs);
}

/** The served targets and judges of one session, which share the units. */
export class Servers {
  private readonly pools = new Set<ReplicaPool>();
  /** The targets that have yet to get units for their first replica. */
  private readonly unplaced: Set<TargetSpec>;
  /** Targets whose servers run unclaimed take turns, since two models may not fit in memory. */
  private lastUnclaimed: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly execution: Execution,
    targets: readonly ServedTarget[],
  ) {
    this.unplaced = new Set(targets);
    execution.replicas = () => [...this.pools].flatMap(({ live }) => live);
    execution.awaitsServer = () => {
      const pools = [...this.pools];
      if (pools.some(({ isLoading }) => isLoading)) return true;
      return pools.length + this.unplaced.size > 0 && !pools.some(({ isServing }) => isServing);
    };
  }

  /** Says that the target needs no server, or no longer waits for one. */
  settle(spec: TargetSpec): void {
    this.unplaced.delete(spec);
    this.execution.lockstep?.wake();
  }

  /** Runs the target's replicas until the demand is met. Gives the reason if that ended with work left. */
  async serve(spec: ServedTarget, demand: Demand): Promise<string | undefined> {
    const { needs } = spec.serve;
    if (!(await runsUnclaimed(this.execution.context.runtime, needs))) return this.runPool(spec, needs, demand);
    this.settle(spec);
    const run = (): Promise<string | undefined> => this.runPool(spec, undefined, demand);
    const turn = this.lastUnclaimed.then(run, run);
    this.lastUnclaimed = turn;
    return turn;
  }

  private async runPool(spec: ServedTarget, needs: Needs | undefined, demand: Demand): Promise<string | undefined> {
    const { execution, unplaced, pools } = this;
    const { runtime, session } = execution.context;
    const { min = 1, max = 1 } = spec.serve.replicas ?? {};
    const calls = session.pacing.concurrency.global ?? Infinity;
    const noBorrowing = !needs
      ? "this machine has no units. Declare some with `tenure island add`"
      : runtime.log.level === 1 && "further ones are pre-emptible, which needs store level 2. Run `tenure upgrade`";
    const tell = (count: number, why: string): void =>
      execution.notify(`${labelOf(spec)}: at most ${plural(count, "replica")} will run, since ${why}`);
    if (noBorrowing && min < Math.min(max, calls)) tell(min, noBorrowing);
    else if (calls < max) tell(calls, "the concurrency is a total over all replicas. Raise -j, or leave it out");

    const pool = new ReplicaPool(execution, spec, demand, {
      needs,
      min: Math.min(min, calls),
      max: Math.min(noBorrowing ? min : max, calls),
      mayBorrow: !noBorrowing,
      others: () =>
        unplaced.size === 0 ? "placed" : [...pools].some(({ isAsking }) => isAsking) ? "asking" : "waiting",
      onUnits: () => this.settle(spec),
    });
    pools.add(pool);
    return pool.run().finally(() => {
      pools.delete(pool);
      execution.lockstep?.wake();
    });
  }
}
