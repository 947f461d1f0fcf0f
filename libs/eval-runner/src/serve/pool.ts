import { hostAggregate } from "@tenure/claims";
import type { Needs } from "@tenure/contracts";
import { labelOf } from "@tenure/evals/plan";
import { hasUnits, Losses, mostInFlight, type Pool, scale, Throughput } from "@tenure/evals/replicas";
import type { Replica } from "@tenure/evals/runs";
import type { Replicas } from "@tenure/evals/suite";
import { scoped, within } from "@tenure/host";
import { providerOf } from "@tenure/targets";
import type { CallQueue } from "../cases/dispatcher.ts";
import type { Callee } from "../cases/grader.ts";
import type { Execution } from "../execution.ts";
import { Balancer, type CountedEndpoint } from "./balancer.ts";
import { type ReplicaEnd, ReplicaTask } from "./replica-task.ts";
import type { ServedTarget } from "./server.ts";

/** The cases that need a target's servers. */
export interface Demand {
  count(): number;
  /** Under `--until-decided`, whether they could still change a verdict. */
  readonly isNeeded?: (() => boolean) | undefined;
  /** Drives them until none is left or the callee's queue closes. Each case says once that it needs no more calls. */
  drive(callee: Callee, onCallsDone: () => void): Promise<void>;
}

export interface PoolOptions extends Replicas {
  readonly needs: Needs | undefined;
  readonly mayBorrow: boolean;
  others(): Pool<ReplicaTask>["others"];
  onUnits(): void;
}

/** Time alone changes whether another replica is worth starting. */
const REVIEW_MS = 100;
/** If the server starts on none of this many hosts, the fault is the suite's. */
const MOST_HOSTS_TRIED = 3;

/** One pass over the cases, which lasts while any replica is ready. */
interface Pass {
  readonly queue: CallQueue;
  /** The most calls that it could have in flight. */
  readonly calls: number;
  close(): void;
}

/** The replicas of one served target. It starts and releases them as `scale` decides. */
export class ReplicaPool {
  private readonly replicas = new Set<ReplicaTask>();
  private readonly balancer: Balancer;
  private readonly throughput = new Throughput();
  private readonly losses = new Losses();
  private left = 0;
  private started = 0;
  private mayTryElsewhere = false;
  private startupMs: number | undefined;
  private lastEnd: ReplicaEnd | undefined;
  private pass: Pass | undefined;
  /** Set once the target has no more to do, with the reason if that left cases undone. */
  private outcome: { readonly reason?: string | undefined; readonly error?: unknown } | undefined;
  private inFlightAtReview = 0;
  private wake = (): void => {};

  constructor(
    private readonly execution: Execution,
    private readonly spec: ServedTarget,
    private readonly demand: Demand,
    private readonly options: PoolOptions,
  ) {
    this.balancer = new Balancer(options.max > 1);
  }

  get live(): Replica[] {
    return [...this.replicas].filter(({ state }) => state !== "stopping").map(({ report }) => report);
  }

  /** Whether the queue has yet to answer for its first replica. */
  get isAsking(): boolean {
    return this.started === 1 && [...this.replicas].some(({ state }) => state === "asking");
  }

  get isServing(): boolean {
    return this.pass !== undefined;
  }

  get isLoading(): boolean {
    return !this.isServing && [...this.replicas].some(hasUnits);
  }

  /** Gives the reason if it ended with work left. */
  async run(): Promise<string | undefined> {
    const { context, halted } = this.execution;
    this.left = this.demand.count();
    halted.addEventListener("abort", () => this.wake());
    for (;;) {
      const changed = new Promise<void>((wake) => {
        this.wake = wake;
      });
      this.review();
      if (this.replicas.size === 0 && !this.pass) break;
      const mayGrow = this.options.max > 1 && [...this.replicas].some(hasUnits);
      const mayBeCalledOff = this.demand.isNeeded !== undefined && !this.pass;
      await (mayGrow || mayBeCalledOff ? within(context.runtime.clock, REVIEW_MS, changed) : changed);
    }
    if (this.outcome?.error) throw this.outcome.error;
    const { lastEnd } = this;
    const isFinished = this.outcome ? this.outcome.reason === undefined : this.left === 0;
    return isFinished ? undefined : lastEnd?.state === "failed" ? lastEnd.reason : this.outcome?.reason;
  }

  private view(): Pool<ReplicaTask> {
    const { execution, options, mayTryElsewhere, startupMs, throughput } = this;
    const isOver = this.outcome !== undefined || (execution.halted.aborted && !this.pass);
    return {
      ...{ min: options.min, max: options.max, mayBorrow: options.mayBorrow, others: options.others() },
      ...{ failures: this.losses.count, mayTryElsewhere, startupMs, throughput },
      now: execution.context.runtime.clock.elapsed(),
      replicas: [...this.replicas],
      left: isOver ? 0 : this.left,
      lastEnd: this.lastEnd?.state,
    };
  }

  private review(): void {
    const { execution, balancer } = this;
    if (!this.pass && this.demand.isNeeded?.() === false) this.outcome ??= {};
    if (!this.pass && !this.outcome && balancer.size > 0 && !execution.halted.aborted) void this.drive();
    const { now, replicas } = this.view();
    if (replicas.some(hasUnits)) this.options.onUnits();
    this.inFlightAtReview = replicas.reduce((calls, { inFlight }) => calls + inFlight, 0);
    this.throughput.update(now, balancer.size, this.inFlightAtReview);
    for (let step = scale(this.view()); step; step = scale(this.view())) {
      if (step.kind === "release") step.replica.release(this.outcome?.reason);
      else if (execution.halted.aborted) break;
      else this.add(step.preemptible);
    }
    this.resize();
    execution.lockstep?.wake();
  }

  private add(preemptible: boolean): void {
    const { needs } = this.options;
    // Otherwise it might wait for ever, for a host that does not exist.
    const isRoomElsewhere = this.startupMs !== undefined || (this.mayTryElsewhere && this.lastEnd?.state === "failed");
    const exceptHosts = isRoomElsewhere ? this.losses.unfitHosts : [];
    this.mayTryElsewhere = false;
    const replica: ReplicaTask = new ReplicaTask(this.execution, {
      spec: this.spec,
      needs: exceptHosts.length > 0 ? { ...needs, exceptHosts } : needs,
      number: ++this.started,
      preemptible,
      isFirst: ![...this.replicas].some(hasUnits),
      culprits: () => this.balancer.culprits,
      onChange: () => this.wake(),
      onReady: (endpoint, startupMs, countCase) => {
        this.losses.prove(replica.report.host);
        return this.open({ ...endpoint, countCase }, startupMs);
      },
    });
    this.replicas.add(replica);
    replica
      .run()
      .then(
        (end) => this.ended(replica, end),
        (error) => this.fail(error),
      )
      .finally(() => {
        this.replicas.delete(replica);
        this.wake();
      });
  }

  private open(endpoint: CountedEndpoint, startupMs: number): ReturnType<Balancer["add"]> {
    this.startupMs = startupMs;
    const backend = this.balancer.add(endpoint);
    // At once, or its calls would be sent on to the other replicas over their limit.
    endpoint.alive.addEventListener("abort", () => this.resize());
    return backend;
  }

  private ended({ hasStarted, failedOn, report }: ReplicaTask, end: ReplicaEnd): void {
    if (hasStarted || end.state === "failed") this.lastEnd = end;
    if (end.state === "failed") this.lose(failedOn);
    const goesOn = end.state === "preempted" || this.mayTryElsewhere || [...this.replicas].some(hasUnits);
    if (end.state !== "released" && goesOn && !this.outcome)
      this.execution.notify(`${labelOf(this.spec)}: going on without replica ${report.replica}: ${end.reason}`);
  }

  private lose(host: string | undefined): void {
    const { log, state } = this.execution.context.runtime;
    const { losses } = this;
    losses.add(this.options.max > 1 && log.level > 1 ? host : undefined);
    const { unfitHosts } = losses;
    const mostHosts = Math.min(MOST_HOSTS_TRIED, state.live(hostAggregate).size);
    this.mayTryElsewhere = unfitHosts.some((each) => each === host) && unfitHosts.length < mostHosts;
  }

  private fail(error: unknown): void {
    this.outcome = { error, ...this.outcome };
  }

  private resize(): void {
    const { pass, balancer } = this;
    if (pass === undefined) return;
    if (balancer.size === 0 && this.left > 0) pass.close();
    const { dispatcher } = this.execution;
    const view = this.view();
    const { isAutomatic, busy = 0 } = dispatcher.limiter.limitOf(pass.queue.target, view.now);
    const most = mostInFlight(view, { possible: pass.calls, busy: isAutomatic ? busy : undefined });
    dispatcher.setServers(pass.queue, balancer.size, most);
  }

  private async drive(): Promise<void> {
    const { execution, spec, demand, balancer } = this;
    const { session, signal } = execution.context;
    await scoped(signal, async (open, close) => {
      const queue = execution.dispatcher.openQueue(providerOf(spec), open, spec);
      this.pass = { queue, close, calls: Math.min(this.left, session.pacing.concurrency.global ?? Infinity) };
      await demand.drive({ spec, queue, route: (call) => balancer.route(call) }, () => this.caseDone(queue));
      if (open.aborted) this.left = demand.count();
      else this.outcome ??= { reason: queue.target.stopped };
    }).catch((error) => this.fail(error));
    this.pass = undefined;
    this.wake();
  }

  private caseDone(queue: CallQueue): void {
    if (queue.target.stopped !== undefined) return;
    this.left -= 1;
    this.throughput.addCase();
    // Until the last calls, no replica runs out of work.
    if (this.left <= this.inFlightAtReview + this.replicas.size) this.wake();
  }
}
