import { candidateIslands } from "@tenure/claims";
import { changeTask, openTask } from "@tenure/commands";
import { type ProcessRef, processKey, type Shell, sameProcess, shortId } from "@tenure/contracts";
import { presenceCache, scoped, within } from "@tenure/host";
import { delayBeforeTaking, handBackCommand, inTakingOrder, lacksOwner, whyNotTask } from "@tenure/policy";
import { fleetOf, liveClaims, liveTasks } from "@tenure/projections";
import { allowedGpus, fleetNews, realFolder } from "@tenure/queries";
import { isOpen } from "@tenure/trust";
import {
  awaitsWorker,
  failStep,
  isFinal,
  type Task,
  type TaskCommand,
  takeOver,
  taskAggregate,
} from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { LogClaimPipeline } from "../claims/pipeline.ts";
import { chainOf } from "../steps/chain.ts";
import { fenceOf } from "../steps/driver.ts";
import { recordKeptEnds } from "../steps/kept-ends.ts";
import { driveTask } from "../workflows/driver.ts";
import type { WorkflowContext, WorkflowPorts } from "../workflows/session.ts";
import type { BackgroundJobs } from "./background-jobs.ts";
import type { Pulses } from "./heartbeats.ts";
import { type OwnTask, ParkedTasks } from "./parked-tasks.ts";
import { workerNow } from "./registration.ts";
import { type RunAs, runAsFor, runningAs } from "./run-as.ts";

/** Steps and jobs that one process runs at once. */
const MAX_BACKGROUND_JOBS = 256;

/** Tasks that one round takes, so that a long queue starts before all of it is taken. */
const BATCH = 1000;

/** A death writes nothing to the log. */
const PRESENCE_POLL_MS = 500;
const LONGEST_SLEEP_MS = 60_000;
const SWEEP_TIMEOUT_MS = 1000;

export interface WorkerContext extends WorkflowContext {
  readonly pulses: Pulses;
}

export interface TaskHosting {
  portsFor(runAs: RunAs): WorkflowPorts;
  /** On one machine, the shell that submitted a task stays in its user's home folder. */
  keptShell?(task: string): Shell | undefined;
  /** Take nothing new, and hand each task back when its step ends. */
  readonly drain: AbortSignal;
  /** Stops the jobs that are running. */
  readonly halt: AbortSignal;
  report(message: string): void;
}

/** The tasks that `--detach` leaves to a worker or a runner. Each may try for one, and the append decides. */
export class DetachedTasks {
  /** As of the latest round. */
  hasWork = true;
  dependsOnGpuUse = false;
  private readonly parked: ParkedTasks;
  private firstSeenAt = new Map<string, number>();
  /** Aborts when there is a reason for another round that the log may not show. */
  private wake = new AbortController();

  constructor(
    private readonly context: WorkerContext,
    private readonly hosting: TaskHosting,
    private readonly jobs: BackgroundJobs,
  ) {
    this.parked = new ParkedTasks(context, (id) => allowedGpus(runningAs(context, { shell: hosting.keptShell?.(id) })));
  }

  /** Does what the fleet, as last read, calls for. Gives a way to sleep until another round is due. */
  async round(isDraining: boolean): Promise<(signal: AbortSignal) => Promise<void>> {
    const { state, clock, reaper, log } = this.context;
    const { position } = state;
    this.wake = new AbortController();
    const { trust } = log;
    const others = [...this.processesInTheWay(), () => log.trust !== trust];
    await within(clock, SWEEP_TIMEOUT_MS, reaper.sweep());
    await this.handBack(isDraining);
    const sleepMs = isDraining ? LONGEST_SLEEP_MS : Math.min(await this.takeWhatWaits(), await this.startWhatIsDue());
    return (signal) => this.sleep(position, others, Math.min(sleepMs, LONGEST_SLEEP_MS), signal);
  }

  /** Gives up the tasks that this process owns and should not keep. */
  async handBack(isDraining: boolean): Promise<void> {
    await recordKeptEnds(this.context);
    const worker = workerNow(this.context);
    const handBacks = this.own().flatMap(([id, task]) => {
      const command = handBackCommand(worker, task, { isDraining, isDriven: this.jobs.has(id) });
      return command ? [changeTask(this.context, id, command)] : [];
    });
    await Promise.all(handBacks);
  }

  private own(): OwnTask[] {
    const { state, machine } = this.context;
    const isOwn = ({ detached, owner }: Task): boolean =>
      detached && owner !== undefined && sameProcess(owner.process, machine.self);
    return liveTasks(state).filter(([, task]) => isOwn(task));
  }

  /** Those whose death or stop could bring a turn, each with how it is now. */
  private processesInTheWay(): (() => boolean)[] {
    const { state, machine } = this.context;
    const holders = liveClaims(state).map(({ claim }) => claim.holder);
    const owners = liveTasks(state).flatMap(([, { owner }]) => owner?.process ?? []);
    const others = [...holders, ...owners].filter((process) => !sameProcess(process, machine.self));
    const distinct = new Map(others.map((process) => [processKey(process), process]));
    return [...distinct.values()].map((process) => {
      const before = machine.presenceOf(process);
      return () => machine.presenceOf(process) !== before;
    });
  }

  private sleep(position: number, others: (() => boolean)[], ms: number, parent: AbortSignal): Promise<void> {
    const { clock } = this.context;
    const { signal: woken } = this.wake;
    async function poll(signal: AbortSignal): Promise<void> {
      const until = clock.elapsed() + ms;
      while (!signal.aborted && clock.elapsed() < until && !others.some((hasChanged) => hasChanged()))
        await clock.sleep(Math.min(PRESENCE_POLL_MS, ms), signal);
    }
    return scoped(parent, async (signal, stop) => {
      woken.addEventListener("abort", () => stop(), { signal });
      if (!woken.aborted) await Promise.race([fleetNews(this.context, position, signal), poll(signal)]);
    });
  }

  /** Gives how soon it has more to take. */
  private async takeWhatWaits(): Promise<number> {
    const { state, clock, machine, log } = this.context;
    const [now, seenBefore, worker] = [clock.elapsed(), this.firstSeenAt, workerNow(this.context)];
    const presenceOf = presenceCache(machine);
    const isGone = (process: ProcessRef): boolean => isOpen(log.trust) && presenceOf(process) === "gone";
    const waiting = inTakingOrder(liveTasks(state).filter(([, task]) => lacksOwner(task, isGone)));
    this.firstSeenAt = new Map(waiting.map(([id]) => [id, seenBefore.get(id) ?? now]));
    const wanted = waiting.filter(([id, task]) => {
      const objection = whyNotTask(worker, task);
      if (objection && !seenBefore.has(id) && !isOpen(log.trust))
        this.hosting.report(`task ${shortId(id)} is not for this worker: ${objection}`);
      return !objection;
    });
    const due = wanted.filter(([id, task]) => now - (seenBefore.get(id) ?? now) >= this.delayMsFor(task));
    if (due.length > 0) await log.refreshTrust();
    await Promise.all(due.slice(0, BATCH).map((each) => this.take(each)));
    this.hasWork = wanted.length > 0;
    return wanted.length > 0 ? PRESENCE_POLL_MS : Number.POSITIVE_INFINITY;
  }

  private delayMsFor(task: Task): number {
    const { state, clock, machine, log, pulses } = this.context;
    if (isOpen(log.trust)) return 0;
    return delayBeforeTaking(task, {
      host: machine.self.host,
      hasFolder: machine.hasFolder(realFolder(task.spec.cwd)),
      silenceLimitMs: pulses.timing.silenceLimitMs,
      candidates: () => candidateIslands(fleetOf(state), clock.now()),
    });
  }

  private async take([id, seen]: OwnTask): Promise<void> {
    const { context } = this;
    const isStillFree = (task: Task): boolean => (seen.owner ? !isFinal(task) && !!task.owner : awaitsWorker(task));
    const command: TaskCommand = (task) =>
      task && isStillFree(task) && !whyNotTask(workerNow(context), task)
        ? takeOver(context.machine.self, seen.term)(task)
        : E.right([]);
    const outcome = await changeTask(context, id, command);
    const owner = outcome.kind === "accepted" ? outcome.state?.owner?.process : undefined;
    if (owner && sameProcess(owner, context.machine.self))
      this.hosting.report(`task ${shortId(id)}: taken, for ${seen.submitter.name}`);
  }

  /** Gives how soon time alone may bring another turn. */
  private async startWhatIsDue(): Promise<number> {
    const idle = (): OwnTask[] => this.own().filter(([id, { status }]) => status !== "Running" && !this.jobs.has(id));
    const isQueued = ([, task]: OwnTask): boolean => task.arrival !== undefined && !task.silent;
    const loose = inTakingOrder(idle().filter((each) => !isQueued(each)));
    const isParked = await Promise.all(loose.map((each) => this.parked.park(each)));
    const queued = idle().filter(isQueued);
    const { due, dependsOnGpuUse, holdsForMs } = await this.parked.turnsOf(queued);
    const unparked = loose.flatMap(([id], index) => (isParked[index] ? [] : id));
    for (const id of [...unparked, ...due].slice(0, Math.max(0, MAX_BACKGROUND_JOBS - this.jobs.count))) {
      this.jobs.start(
        id,
        () => this.drive(id),
        () => this.wake.abort(),
      );
    }
    this.dependsOnGpuUse = dependsOnGpuUse;
    this.hasWork ||= loose.length + queued.length > 0;
    return holdsForMs;
  }

  /** Drives a task until it ends, or has to wait for units again. */
  private async drive(id: string): Promise<void> {
    const { context, hosting } = this;
    const stored = context.state.peek(taskAggregate, id);
    if (!stored?.owner || !sameProcess(stored.owner.process, context.machine.self)) return;
    const opened = openTask(context, id, stored);
    const chain = chainOf(context, id, opened ?? stored);
    const { cwd, folder, shell = hosting.keptShell?.(id) } = chain.task.spec;
    const onNews = (news: string): void => hosting.report(`task ${shortId(id)}: ${news}`);
    const runAs = opened
      ? runAsFor(context, { key: stored.submitter.key, shell, cwd, folder })
      : E.left("could not open the task's sealed secrets.");
    if (E.isLeft(runAs)) {
      const reason = `The worker on ${context.machine.self.host} ${runAs.left}`;
      await chain.write(failStep(fenceOf(stored), reason), { outlast: "outages" })();
      return onNews(`Failed. ${reason}`);
    }
    const options = { ...hosting.portsFor(runAs.right), drain: hosting.drain, signal: hosting.halt, onNews };
    const { task } = await driveTask(this.contextFor(runAs.right), chain, {
      ...options,
      parks: true,
      quotesNothing: true,
    });
    if (awaitsWorker(task)) onNews("handed back");
    else if (isFinal(task) || !task.owner) onNews(task.status);
  }

  /** A pipeline claims within one CUDA_VISIBLE_DEVICES, so a task that has its own needs its own. */
  private contextFor(runAs: RunAs): WorkerContext {
    const context = runningAs(this.context, runAs);
    if (allowedGpus(context)?.join() === allowedGpus(this.context)?.join()) return context;
    return { ...context, claims: new LogClaimPipeline(context, context.reaper, context.pulses) };
  }
}
