import { mayAdopt, nextInLineFor, whyWaiting } from "@tenure/claims";
import type { Context } from "@tenure/commands";
import { ignoreExpected, type Occupant, type Placement, shortId, TenureError, type UnitLock } from "@tenure/contracts";
import { aborted, within } from "@tenure/host";
import { isStoreLost, OUTAGE_PAUSE_MS, StoreError } from "@tenure/log";
import { userIn } from "@tenure/projections";
import { allowedGpus, foreignLocks } from "@tenure/queries";
import {
  type ClaimAnswer,
  type ClaimPipeline,
  type ClaimRequest,
  type PipelineError,
  taskAggregate,
  waiterOf,
} from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import type { TaskEither } from "fp-ts/lib/TaskEither.js";
import { IdleGpuCheck } from "../gpus/idle-check.ts";
import { whyWithheld } from "../gpus/offers.ts";
import { HolderWatch } from "../gpus/watch.ts";
import { Acquisition } from "./acquisition.ts";
import { announceCapacity } from "./budget-check.ts";
import type { Heartbeat } from "./heartbeat.ts";
import { LocalQueue, type QueueView } from "./local-queue.ts";
import { PendingReleases } from "./pending-releases.ts";
import { preempt } from "./preemption.ts";
import type { Reaper } from "./reaper.ts";

/** Most sweeps take a few milliseconds. A longer one goes on behind, and its append wakes the waiter. */
const SWEEP_TIMEOUT_MS = 1000;
/** A claimant whose turn has come needs no sweep, if this process has swept so lately. */
const SWEEP_LASTS_MS = 2500;
const UNLOCKED_LASTS_MS = 20;
const RELEASE_TIMEOUT_MS = 15_000;
const LONGEST_BACK_OFF_MS = 250;

const NOT_ADOPTED = "GPUs that are used with no claim cannot be adopted past the queue or a limit";
const SLOW_DRIVER = "nvidia-smi has not answered yet, and no GPU is granted unseen";

const asPortCall =
  <A>(work: () => Promise<A>): TaskEither<PipelineError, A> =>
  () =>
    work().then(E.right, (error) => (error instanceof TenureError ? E.left(error) : Promise.reject(error)));

/** Match, reserve, commit and release, on the log. */
export class LogClaimPipeline implements ClaimPipeline {
  private readonly pendingReleases: PendingReleases;
  private readonly turns: LocalQueue;
  private readonly idleCheck: IdleGpuCheck;
  private readonly watch: HolderWatch;
  /** When this host was last found to have no lock of another store. */
  private unlockedAt = Number.NEGATIVE_INFINITY;
  private sweptAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly context: Context,
    private readonly reaper: Reaper,
    private readonly heartbeat: Heartbeat,
  ) {
    this.pendingReleases = new PendingReleases(context, heartbeat.claims);
    this.turns = new LocalQueue(context);
    this.idleCheck = new IdleGpuCheck(context);
    this.watch = new HolderWatch(context);
  }

  claim(request: ClaimRequest): TaskEither<PipelineError, ClaimAnswer> {
    return asPortCall(async () => {
      const answer = await this.tryToClaim(request).catch((error) => {
        if (error instanceof StoreError && error.failure.kind === "unavailable") return this.noQuorum(error.message);
        throw error;
      });
      const allowed = answer.kind === "Rejected" && allowedGpus(this.context);
      return allowed ? { ...answer, allowedGpus: allowed } : answer;
    });
  }

  release(placements: readonly Placement[], reason: string): TaskEither<PipelineError, void> {
    return asPortCall(async () => {
      const releases = placements.map(async (placement) => {
        const claim = `Claim ${shortId(placement.claim)} on ${placement.island}`;
        const release = this.pendingReleases.release(placement, reason);
        const result = await within(this.context.clock, RELEASE_TIMEOUT_MS, release).catch((error) => {
          if (!isStoreLost(error)) throw error;
          throw new TenureError("failed", `${claim} has ended, but the store has lost the claim. ${error.message}`);
        });
        if (!result)
          throw new TenureError("incomplete", `${claim} will be released when the store takes writes again.`);
        if (result.kind === "stranded") {
          const remedy =
            placement.host === this.context.machine.self.host
              ? "End them, then run `tenure reap`."
              : `The worker on ${placement.host} frees it once it has seen the job gone.`;
          throw new TenureError("failed", `${claim} is stranded: ${result.why}. ${remedy}`);
        }
      });
      await Promise.all(releases).finally(() => this.watch.released(placements));
    });
  }

  /** Resolves once nothing is left to give back. */
  settled(): Promise<void> {
    return this.pendingReleases.allDone();
  }

  private async tryToClaim(request: ClaimRequest): Promise<ClaimAnswer> {
    const { state } = this.context;
    this.heartbeat.start();
    if (this.pendingReleases.inDoubt) return this.noQuorum("The store has not answered an earlier claim.");
    // A task has been read back since it joined the queue, and is woken by whatever happens after that.
    await (request.taskless ? state.catchUp() : state.takeNews());
    await announceCapacity(this.context, request.waiter.needs);

    const before = await this.sweptQueueView(request);
    const mustProbe = this.idleCheck.isDue(request, before.candidates, before.plan.turns.get(request.waiter.task));
    const survey = mustProbe ? await this.idleCheck.probe() : undefined;
    if (mustProbe && !survey) {
      const worthAskingAgain = (signal: AbortSignal): Promise<void> => this.idleCheck.finished(signal);
      return { kind: "Rejected", reason: SLOW_DRIVER, isProvisional: true, worthAskingAgain };
    }

    const { candidates, plan, waiter } = survey ? await this.queueView(request) : before;
    const worthAskingAgain = this.turns.nextChange(waiter, plan);
    const turn = plan.turns.get(waiter.task);
    const inUse = this.idleCheck.adoptable({ ...request, waiter }, candidates, survey);
    const adoptable = inUse.filter((offer) => mayAdopt(plan, waiter, offer));
    const adopted = adoptable.length > 0;
    const offers = adopted ? adoptable : this.idleCheck.vetted(turn, candidates, survey);
    if (offers.length < (waiter.needs.islands ?? 1)) {
      if (turn?.kind === "go") return this.soonAgain(whyWithheld(turn.offers, survey));
      if (turn?.victims) await preempt(this.context, waiter, turn.victims);
      const why = whyWaiting(candidates, plan, waiter, userIn(state));
      const reason = inUse.length > 0 ? `${why}; ${NOT_ADOPTED}` : why;
      const next = nextInLineFor(plan, waiter.task);
      const prepare =
        next?.inventory.host === this.context.machine.self.host
          ? (occupant: Occupant | undefined) => this.prepare({ ...request, waiter, occupant }, next.id)
          : undefined;
      return { kind: "Rejected", reason, isProvisional: turn?.victims !== undefined, prepare, worthAskingAgain };
    }

    // The rules may have cut its time limit.
    const detachedForMs = request.detachedForMs && waiter.timeLimitMs;
    const acquire = (): ReturnType<Acquisition["run"]> =>
      new Acquisition(this.context, this.pendingReleases, { ...request, waiter, detachedForMs }).run(offers);
    request.onTurn?.();
    this.context.liveness?.start();
    const result = await (request.taskless ? this.turns.taking(waiter, acquire) : acquire());
    this.watch.claimed();
    if (E.isRight(result)) {
      const warnings = survey?.reading.kind === "cards" ? survey.reading.warnings : undefined;
      return { kind: "Active", placements: result.right, ...(adopted && { adopted }), ...(warnings && { warnings }) };
    }
    const { kind, reason } = result.left;
    if (kind === "clashed") return this.backOff(reason);
    return kind === "lost" ? { kind: "Rejected", reason, worthAskingAgain } : this.noQuorum(reason);
  }

  private async prepare(request: ClaimRequest, island: string): Promise<void> {
    this.context.liveness?.start();
    // The claim itself meets the same failure, and reports it.
    await new Acquisition(this.context, this.pendingReleases, request).prepare(island).catch(ignoreExpected);
  }

  private async sweptQueueView(request: ClaimRequest): Promise<QueueView> {
    const { clock, state } = this.context;
    const { position } = state;
    const view = clock.elapsed() - this.sweptAt < SWEEP_LASTS_MS ? await this.queueView(request) : undefined;
    if (view?.plan.turns.get(request.waiter.task)?.kind === "go") return view;
    this.sweptAt = clock.elapsed();
    await within(clock, SWEEP_TIMEOUT_MS, this.reaper.sweep());
    return view && state.position === position ? view : this.queueView(request);
  }

  /** The queue as it stands, with what only this host knows: its locks, and the GPUs that the caller is confined to. */
  private async queueView(request: ClaimRequest): Promise<QueueView> {
    const locks = await this.locksInTheWay();
    // It may have been updated since its owner last wrote to it.
    const task = this.context.state.peek(taskAggregate, request.waiter.task);
    const waiter = (task?.updates && waiterOf(request.waiter.task, task)) || request.waiter;
    return this.turns.viewFor({ ...waiter, allowedGpus: allowedGpus(this.context) }, locks);
  }

  /** Only a hint, since a claim lists the locks again once it has added its own. */
  private async locksInTheWay(): Promise<UnitLock[]> {
    const now = this.context.clock.elapsed();
    if (now - this.unlockedAt < UNLOCKED_LASTS_MS) return [];
    const locks = await foreignLocks(this.context);
    if (locks.length === 0) this.unlockedAt = now;
    return locks;
  }

  /** Two claimants that each gave way to the other must not come back in step. */
  private backOff(reason: string): ClaimAnswer {
    const { clock, newId } = this.context;
    const ms = (LONGEST_BACK_OFF_MS * Number.parseInt(newId().slice(0, 2), 16)) / 256;
    const worthAskingAgain = async (signal: AbortSignal): Promise<void> => {
      await Promise.race([this.pendingReleases.allDone(), aborted(signal)]);
      await clock.sleep(ms, signal);
    };
    return { kind: "Rejected", reason, isProvisional: true, worthAskingAgain };
  }

  private noQuorum(cause: string): ClaimAnswer {
    return this.soonAgain(`the store is not taking writes. ${cause}`);
  }

  private soonAgain(reason: string): ClaimAnswer {
    const worthAskingAgain = (signal: AbortSignal): Promise<void> => this.context.clock.sleep(OUTAGE_PAUSE_MS, signal);
    return { kind: "Rejected", reason, worthAskingAgain };
  }
}
