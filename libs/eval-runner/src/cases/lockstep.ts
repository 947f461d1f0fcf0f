import { type Block, type Matrix, type Plan, selectSamples } from "@tenure/evals/plan";
import { type RunSession, SequentialComparisons } from "@tenure/evals/runs";
import type { Sample } from "@tenure/evals/suite";
import { aborted } from "@tenure/host";
import { latestRecords, type ReadContext } from "@tenure/queries";
import type { RunStream } from "../record/run-stream.ts";

/** What it needs of an `Execution`. */
interface Running {
  readonly matrix: Matrix;
  readonly cap: number;
  readonly halted: AbortSignal;
  awaitsServer(): boolean;
  readonly context: {
    readonly plan: Plan;
    readonly session: RunSession;
    readonly runtime: ReadContext;
    readonly stream: RunStream;
  };
}

export interface Started {
  readonly done: Promise<unknown>;
}

interface Walk {
  readonly target: string;
  samplesOf(evalName: string): AsyncIterable<Sample> | Iterable<Sample>;
  isOver(): boolean;
  /** Starts a sample's cases, the first of which has that number. */
  start(block: Block, first: number, sample: Sample): Promise<Started>;
}

/** How many samples a target may be ahead at the start, unless the user has set the concurrency. */
const FIRST_LEAD = 32;

/** Runs the samples of `--until-decided` in their drawn order, with no target far ahead of the others. */
export class Lockstep {
  /** For each walk under way, the places in the order that it has yet to finish. The first is its earliest. */
  private readonly unfinished = new Set<Set<number>>();
  private readonly waiting: (() => void)[] = [];

  private constructor(
    private readonly execution: Running,
    readonly comparisons: SequentialComparisons,
  ) {
    void aborted(execution.halted).then(() => this.wake());
  }

  /** Gives nothing for a run with no such rule, or one that has been decided: to resume that is to finish it. */
  static async of(execution: Running): Promise<Lockstep | undefined> {
    const { plan, runtime, stream } = execution.context;
    if (!plan.stopping || stream.run.wasDecided) return undefined;
    const comparisons = new SequentialComparisons(execution.matrix, plan.stopping);
    for await (const records of latestRecords(runtime, stream)) {
      for (const { case: number, outcome } of records)
        if (outcome && outcome !== "errored") comparisons.add(number, outcome);
    }
    return new Lockstep(execution, comparisons);
  }

  async walk({ target, samplesOf, isOver, start }: Walk): Promise<void> {
    const { matrix, context } = this.execution;
    const own = new Set([0]);
    this.unfinished.add(own);
    try {
      const samples: [Block, number, Sample][] = [];
      for (const block of matrix.blocksOf(target)) {
        let first = block.first;
        for await (const sample of selectSamples(samplesOf(block.eval.name), context.plan.filter)) {
          samples.push([block, first, sample]);
          first += block.perSample;
        }
      }
      const isNeeded = (): boolean => !isOver() && this.comparisons.needs(target);
      for (const [place, number] of this.comparisons.order.entries()) {
        while (isNeeded() && this.isTooFarAhead(place)) {
          await new Promise<void>((wake) => this.waiting.push(wake));
        }
        if (!isNeeded()) return;
        own.add(place + 1);
        const { done } = await start(...(samples[number] as [Block, number, Sample]));
        void done.then(() => own.delete(place) && this.wake());
      }
    } finally {
      this.unfinished.delete(own);
      this.wake();
    }
  }

  /** What runs ahead of the slowest call may prove needless, so it is kept to a share of what is done. */
  private isTooFarAhead(place: number): boolean {
    const { earliest, execution } = this;
    const isSetByUser = execution.context.session.pacing.concurrency.global !== undefined;
    const toFillServers = Math.min(2 * execution.cap, isSetByUser ? Infinity : Math.max(FIRST_LEAD, earliest / 4));
    return place >= earliest + Math.max(toFillServers, place / 10);
  }

  private get earliest(): number {
    // A target has no walk until its server is ready.
    const awaited = this.execution.awaitsServer() ? this.comparisons.reached : Infinity;
    return Math.min(awaited, ...[...this.unfinished].map(([first = 0]) => first));
  }

  wake(): void {
    for (const wake of this.waiting.splice(0)) wake();
  }
}
