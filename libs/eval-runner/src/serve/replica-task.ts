import { type Needs, type Placement, secretsInCommand, secretValues, shortId, TenureError } from "@tenure/contracts";
import { folderOf, labelOf } from "@tenure/evals/plan";
import type { LiveReplica } from "@tenure/evals/replicas";
import { changeReplica, type Replica } from "@tenure/evals/runs";
import { scoped } from "@tenure/host";
import { StoreError } from "@tenure/log";
import { runStep, type StepEnd, startTask, type WorkEnd, withOutput } from "@tenure/runner";
import type { Execution } from "../execution.ts";
import { portsOf } from "../ports.ts";
import { type Endpoint, type ServedTarget, Server } from "./server.ts";

/** Targets that take turns jostle for a moment at each handover, which is not worth telling. */
const QUIET_WAIT_MS = 250;

interface ReplicaOrder {
  readonly spec: ServedTarget;
  /** Nothing for a server that runs unclaimed. */
  readonly needs: Needs | undefined;
  readonly number: number;
  readonly preemptible: boolean;
  /** The target has no other, so it is the run that waits. */
  readonly isFirst: boolean;
  /** How many of the target's prompts have proved to kill servers. */
  culprits(): number;
  onChange(): void;
  /** Called after each start of its server, with the time that took. It gives the count of calls in flight there. */
  onReady(endpoint: Endpoint, startupMs: number, countCase: () => void): { readonly inFlight: number };
}

export type ReplicaEnd =
  { readonly state: "released" } | { readonly state: "preempted" | "failed"; readonly reason: string };

function endOf(end: StepEnd, task: string): ReplicaEnd {
  if (end.kind === "done") return { state: "released" };
  if (end.kind === "preempted") return { state: "preempted", reason: end.reason };
  if (end.kind === "no-capacity") return { state: "failed", reason: `no units in time: ${end.reason}` };
  return { state: "failed", reason: end.reason + (end.kind === "failed" ? ` (tenure logs ${shortId(task)})` : "") };
}

/** One replica, as a child task of the run: it claims units, runs a server on them, and releases them. */
export class ReplicaTask implements LiveReplica {
  state: LiveReplica["state"] = "asking";
  since: number;
  private cases = 0;
  /** Whether it ever got as far as starting its server. */
  hasStarted = false;
  /** The host, if its server failed there. */
  failedOn: string | undefined;
  private lastExcuse = { culprits: 0, cases: -1 };
  private placement: Placement | undefined;
  private readonly task: string;
  private readonly released = new AbortController();
  private endpoint: Endpoint | undefined;
  private load = { inFlight: 0 };
  private waitingFor: string | undefined;

  constructor(
    private readonly execution: Execution,
    private readonly order: ReplicaOrder,
  ) {
    const { clock, newId } = execution.context.runtime;
    this.since = clock.elapsed();
    this.task = newId();
  }

  get preemptible(): boolean {
    return this.order.preemptible;
  }

  get inFlight(): number {
    return this.state === "ready" ? this.load.inFlight : 0;
  }

  get isInDoubt(): boolean {
    return this.endpoint?.checkup.isRunning ?? false;
  }

  private get isReleased(): boolean {
    return this.released.signal.aborted;
  }

  get report(): Replica {
    const { spec, number, preemptible } = this.order;
    const { claim, host, island, units } = this.placement ?? {};
    const state = this.state === "asking" ? "waiting" : this.state === "stopping" ? "released" : this.state;
    const { task, cases } = this;
    return { target: labelOf(spec), replica: number, task, state, preemptible, cases, claim, host, island, units };
  }

  /** Stops its server, or leaves the queue. With a reason, its task fails. */
  release(reason?: string): void {
    const end: WorkEnd = reason === undefined ? { kind: "done" } : { kind: "failed", reason };
    this.state = "stopping";
    this.released.abort(end);
  }

  async run(): Promise<ReplicaEnd> {
    const { runtime, stream, plan, options, signal } = this.execution.context;
    const { spec, needs, number, preemptible, isFirst } = this.order;
    const steps = [{ name: "serve", run: spec.serve.command, needs, ...(preemptible && { preemptible }) }];
    const name = labelOf(spec) + (number > 1 ? ` #${number}` : "");
    const task = { kind: "serve", name, steps, cwd: folderOf(plan), parent: stream.id } as const;
    const chain = await startTask(runtime, task, this.task);

    const stepEnd = await scoped(signal, (stop, giveUp) => {
      const leaveQueue = (): void => (this.hasStarted ? undefined : giveUp("its run, which has no more use for it"));
      this.released.signal.addEventListener("abort", leaveQueue);
      if (this.isReleased) leaveQueue();
      return runStep(runtime, chain, ([placement], stopped) => this.serve(placement, stopped), {
        signal: stop,
        once: true,
        waitMs: isFirst ? options.waitMs : undefined,
        onWaiting: (reason) => this.wait(reason, stop),
        onProblem: (message) => this.execution.notify(message),
      });
    });
    if (stepEnd.kind === "failed") this.failedOn = this.placement?.host;
    const isCalledOff = stepEnd.kind === "interrupted" && (this.isReleased || signal.aborted);
    const end = isCalledOff ? ({ state: "released" } as const) : endOf(stepEnd, this.task);
    this.record(end);
    return end;
  }

  private async wait(reason: string, stop: AbortSignal): Promise<void> {
    this.waitingFor = reason;
    this.enter("waiting");
    if (!this.order.isFirst) return;
    await this.execution.context.runtime.clock.sleep(QUIET_WAIT_MS, stop);
    if (this.waitingFor === reason && this.state === "waiting" && !stop.aborted)
      this.execution.notify(`${labelOf(this.order.spec)}: waiting: ${reason}`);
  }

  private async serve(placement: Placement | undefined, stopped: AbortSignal): Promise<WorkEnd> {
    const { execution, released } = this;
    const { runtime, options } = execution.context;
    const { spec, number } = this.order;
    if (this.isReleased) return released.signal.reason;
    [this.hasStarted, this.placement] = [true, placement];
    stopped.addEventListener("abort", () => this.enter("stopping"));
    const where = placement ? ` on ${placement.island}, units ${placement.units.join(",")}` : "";
    execution.notify(`${labelOf(spec)}: starting ${number === 1 ? "its server" : `replica ${number}`}${where}`);
    this.enter("starting");
    // The worker of a server on another host does that itself.
    const shared = options.sharesOutput && (!placement || placement.host === runtime.machine.self.host);
    const secrets = [
      ...secretValues({ ...runtime.env, ...options.variables }),
      ...secretsInCommand(spec.serve.command),
    ];
    const files = portsOf(runtime).outputFiles(runtime.home);
    const end = await withOutput(runtime, this.task, { files, shared, secrets }, (output) =>
      scoped(stopped, (signal, stop) => {
        released.signal.addEventListener("abort", () => stop());
        if (this.isReleased) stop();
        const server = new Server(execution, spec, placement, output);
        return server.run(
          (endpoint) => this.open(endpoint),
          () => this.excuse(),
          signal,
        );
      }),
    ).catch((error) => this.failureFrom(error));
    return released.signal.reason ?? end;
  }

  /** A host that cannot start the server is no reason to give up the others. */
  private failureFrom(error: unknown): WorkEnd {
    const hasPeers = (this.order.spec.serve.replicas?.max ?? 1) > 1;
    if (!hasPeers || !(error instanceof TenureError) || error instanceof StoreError) throw error;
    return { kind: "failed", reason: error.message };
  }

  /** A prompt that kills servers accounts for this one's deaths, as long as it also gets cases done. */
  private excuse(): boolean {
    const now = { culprits: this.order.culprits(), cases: this.cases };
    if (now.culprits === this.lastExcuse.culprits || now.cases === this.lastExcuse.cases) return false;
    this.lastExcuse = now;
    return true;
  }

  private open(endpoint: Endpoint): void {
    const startupMs = this.execution.context.runtime.clock.elapsed() - this.since;
    this.endpoint = endpoint;
    this.load = this.order.onReady(endpoint, startupMs, () => this.cases++);
    endpoint.alive.addEventListener("abort", () => this.enter("starting"));
    this.enter("ready");
  }

  private enter(state: LiveReplica["state"]): void {
    if (state === this.state || this.state === "stopping") return;
    this.state = state;
    this.since = this.execution.context.runtime.clock.elapsed();
    if (state !== "stopping") this.record();
    this.order.onChange();
  }

  private record(end?: ReplicaEnd): void {
    const { runtime, session } = this.execution.context;
    if (runtime.log.level > 1) this.execution.recorder.note(changeReplica(session.term, { ...this.report, ...end }));
  }
}
