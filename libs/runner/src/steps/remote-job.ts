import {
  claimOn,
  hostAggregate,
  islandAggregate,
  type JobCommand,
  type JobEnd,
  type JobSignal,
  jobAggregate,
  orderJob,
  type RemoteJob,
  signalJob,
  stopJob,
} from "@tenure/claims";
import { type Context, changeJob } from "@tenure/commands";
import { type Placement, TenureError } from "@tenure/contracts";
import type { JobExit } from "@tenure/host";
import { scoped } from "@tenure/host";
import { accepted, isStoreLost } from "@tenure/log";
import { workerOf } from "@tenure/policy";
import { watchFleet } from "@tenure/queries";
import * as E from "fp-ts/lib/Either.js";
import { STOP_GRACE_MS } from "../claims/reaper.ts";
import { type Job, KILLED } from "./job.ts";
import { awaitLostJob } from "./lost-job.ts";

/** Beyond the job's own grace: time for a stop to reach the worker, and for its answer to come back. */
const STOP_TIMEOUT_MS = 20_000;

/** One job on another host, as its holder sees it through the log. */
class RemoteJobDriver {
  private readonly id: string;
  private wasTaken = false;
  private wasSilent = false;

  constructor(
    private readonly context: Context,
    private readonly job: Job,
    private readonly placement: Placement,
  ) {
    this.id = context.newId();
  }

  async run(members: readonly Placement[], signal: AbortSignal): Promise<JobExit> {
    const { host } = this.placement;
    const { command, cwd, facts = {}, graceMs, listens, relay, meetingPort } = this.job;
    const worker = workerOf(this.context.state.peek(hostAggregate, host));
    if (!worker)
      throw new TenureError("failed", `${host} has no worker to start the job. Run \`tenure worker\` there.`);
    const rank = members.indexOf(this.placement);
    await this.send(
      orderJob({ members, rank, workerKey: worker.key, command, cwd, facts, graceMs, listens, relay, meetingPort }),
      signal,
    );

    const ending = this.awaitEnd(signal).then((ended) => ended ?? this.stop());
    const end = await ending.catch((error) => this.afterLoss(error, worker.key, signal));
    if (end?.kind === "unstarted" && !signal.aborted) throw new TenureError("failed", end.reason);
    return end && end.kind !== "unstarted" ? (end as JobExit) : KILLED;
  }

  /** A worker stops a server when it loses the store. Any other job that has started goes on. */
  private async afterLoss(error: unknown, workerKey: string, signal: AbortSignal): Promise<JobEnd> {
    const { context, id, placement, job } = this;
    if (!isStoreLost(error) || !this.wasTaken || job.listens) throw error;
    job.onRemoteLoss?.(`${error.message} The job goes on at ${placement.host}, and this command waits for its end.`);
    const end = await awaitLostJob(context, { id, placement, workerKey }, signal);
    if (!end) throw error;
    return end;
  }

  private send(command: JobCommand, signal: AbortSignal): Promise<RemoteJob | undefined> {
    return changeJob(this.context, this.id, command, { outlast: "outages", signal }).then(accepted);
  }

  private noteStart(job: RemoteJob | undefined): void {
    if (!job?.takenBy || this.wasTaken) return;
    this.wasTaken = true;
    this.job.onRemoteStart?.({
      host: this.placement.host,
      port: job.port,
      publicKey: job.publicKey,
      signal: (name) => this.signal(name),
    });
  }

  private signal(name: JobSignal): void {
    // Sent once, since a repeat would be a second signal.
    changeJob(this.context, this.id, signalJob(name)).catch(() => {});
  }

  /** A job that its silent host never took is withdrawn. One that it has taken may still be running, so it is not. */
  private async awaitEnd(signal: AbortSignal): Promise<JobEnd | undefined> {
    const { host } = this.placement;
    for (;;) {
      const news = await watchFleet(this.context, signal, () => this.look());
      if (news === "abandoned")
        return {
          kind: "signalled",
          signal: "SIGKILL",
          reason: `the worker on ${host} was replaced by one with another key`,
        };
      if (news !== "unserved") return news && this.end(signal);
      await this.send(stopJob(`The worker on ${host} is not answering, so the job was not started.`), signal);
    }
  }

  private look(): "ended" | "unserved" | "abandoned" | undefined {
    const { state } = this.context;
    const job = state.peek(jobAggregate, this.id);
    if (!job) return "ended";
    const host = state.peek(hostAggregate, this.placement.host);
    const hasItsWorker = workerOf(host)?.key === job.order.workerKey;
    if (!job.takenBy) return hasItsWorker && !host?.silent ? undefined : "unserved";
    this.noteStart(job);
    if (host?.silent && !this.wasSilent) this.job.onRemoteSilence?.(this.placement.host);
    this.wasSilent = host?.silent === true;
    return host?.key === job.order.workerKey ? undefined : "abandoned";
  }

  private async end(signal: AbortSignal): Promise<JobEnd | undefined> {
    // A job that has ended may have to be read again. If the store is away, a command that writes nothing outlasts that.
    const job = await this.context.state.load(jobAggregate, this.id).catch(() => this.send(() => E.right([]), signal));
    this.noteStart(job);
    return job?.end;
  }

  /** If the worker cannot confirm the stop, the claim keeps its occupant, and so its units stay out of use. */
  private stop(): Promise<JobEnd | undefined> {
    const { state, clock } = this.context;
    const { island, claim } = this.placement;
    function isNoUseWaiting(): true | undefined {
      const held = claimOn(state.peek(islandAggregate, island) ?? islandAggregate.initial, claim);
      return !held || held.stranded ? true : undefined;
    }
    return scoped(undefined, async (timeout, giveUp) => {
      clock.sleep((this.job.graceMs ?? STOP_GRACE_MS) + STOP_TIMEOUT_MS, timeout).then(giveUp);
      await this.send(stopJob("its holder stopped it"), timeout);
      watchFleet(this.context, timeout, isNoUseWaiting).then(giveUp, giveUp);
      return this.awaitEnd(timeout);
    });
  }
}

/** Has the worker on the placement's host run the job, until it exits or `signal` aborts. */
export const runRemoteJob = (
  context: Context,
  job: Job,
  members: readonly Placement[],
  placement: Placement,
  signal: AbortSignal,
): Promise<JobExit> => new RemoteJobDriver(context, job, placement).run(members, signal);
