import {
  type Claim,
  claimOn,
  endJob,
  gangEnvironment,
  gangPort,
  hostAggregate,
  islandAggregate,
  type JobCommand,
  type JobEnd,
  type JobOrder,
  jobAggregate,
  KeptJob,
  type RemoteJob,
  takeJob,
  vacated,
  withPort,
} from "@tenure/claims";
import { type Context, changeIsland, changeJob, openOrder, openTask } from "@tenure/commands";
import type { Relay, RelayOptions } from "@tenure/contracts";
import {
  messageOf,
  type Occupant,
  secretsInCommand,
  secretValuesInOutput,
  shortId,
  streamName,
  TenureError,
} from "@tenure/contracts";
import type { Guard } from "@tenure/host";
import { aborted, type Output, scoped } from "@tenure/host";
import { accepted, isStoreLost } from "@tenure/log";
import { signedTaskOf, submitterOf, whyNotJob } from "@tenure/policy";
import { watchFleet } from "@tenure/queries";
import { type Task, taskAggregate } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { LEFTOVER_GRACE_MS } from "../claims/pending-releases.ts";
import { hiding, withOutput } from "../output/write.ts";
import { occupantOf } from "../steps/confine.ts";
import { runJob } from "../steps/job.ts";
import { revocation } from "../steps/stops.ts";
import type { TaskHosting } from "./detached.ts";
import { workerNow } from "./registration.ts";
import { runAsFor, runningAs } from "./run-as.ts";

export interface JobHosting extends TaskHosting {
  freePort(): Promise<number>;
  openRelay(options: Omit<RelayOptions, "address">): Promise<Relay>;
}

function describeEnd(end: JobEnd): string {
  if (end.kind === "exited") return `exited with code ${end.code}`;
  return end.kind === "unstarted" ? end.reason : (end.reason ?? `killed by ${end.signal}`);
}

/** One job that another host has placed on this one. Once started, it needs the store only to say how it ended. */
export class PlacedJob {
  constructor(
    private readonly context: Context,
    private readonly hosting: JobHosting,
    private readonly id: string,
    private readonly job: RemoteJob,
  ) {}

  async serve(): Promise<void> {
    const kept = this.context.kept?.read(this.stream);
    const known = KeptJob.is(kept) ? kept.end : undefined;
    const end = await (this.job.takenBy || known ? this.settleInherited(known) : this.start());
    await this.record(endJob(end));
    this.context.kept?.drop(this.stream);
    this.hosting.report(`job ${shortId(this.id)}: ${describeEnd(end)}`);
  }

  private get stream(): string {
    return streamName(jobAggregate, this.id);
  }

  private get claim(): Claim | undefined {
    const { island, claim } = this.job.placement;
    const found = this.context.state.peek(islandAggregate, island);
    return found?.inventory?.host === this.context.machine.self.host ? claimOn(found, claim) : undefined;
  }

  private async start(): Promise<JobEnd> {
    const { context, hosting, job } = this;
    await context.log.refreshTrust();
    const { claim } = this;
    if (claim?.task === undefined) return this.failure("found that the job's claim had ended.");
    const order = openOrder(context, this.id, job.order);
    if (!order) return this.failure("could not open the job's sealed secrets.");
    const asked = { job: { ...job, order }, claim, lineage: await this.lineageOf(claim.task) };
    const objection = whyNotJob(workerNow(context), asked);
    if (objection) return this.failure(`refused the job: ${objection}.`);
    const key = submitterOf(context.log.trust, asked);
    const shell = (key === claim.key ? undefined : signedTaskOf(asked)?.spec.shell) ?? order.shell;
    const runAs = runAsFor(context, { key, shell, cwd: order.cwd, folder: order.folder });
    if (E.isLeft(runAs)) return this.failure(runAs.left);
    const port = order.listens ? await hosting.freePort() : undefined;
    const isLeader = order.rank === 0 && order.members.length > 1;
    const meetingPort = isLeader ? gangPort(job.placement, context.machine.isListenedOn) : order.meetingPort;
    let relay: Relay | undefined;
    try {
      if (order.relay && port !== undefined) {
        relay = await hosting.openRelay({
          publicKey: order.relay.publicKey,
          serverPort: order.relay.serverPort ?? port,
        });
      }
    } catch (error) {
      return this.failure(`could not open a relay to the server: ${messageOf(error)}.`);
    }
    try {
      await this.record(takeJob(context.machine.self, relay?.port ?? port ?? meetingPort, relay?.publicKey));
      hosting.report(`job ${shortId(this.id)} on ${job.placement.island}: started`);
      const filled = {
        ...order,
        meetingPort,
        command: withPort(order.command, port),
        facts: { ...order.facts, ...relay?.env },
      };
      const secrets = [...secretValuesInOutput(filled.facts), ...secretsInCommand(order.command)];
      const output = hiding(hosting.portsFor(runAs.right).output, secrets);
      return await withOutput(context, claim.task, output, (to) =>
        this.run(runningAs(context, runAs.right), filled, to),
      );
    } finally {
      relay?.close();
    }
  }

  /** A parent is older than its child, which keeps a forged circle of them from being followed. */
  private async lineageOf(id: string | undefined, before = Number.POSITIVE_INFINITY): Promise<Task[]> {
    const task = id === undefined ? undefined : await this.context.state.load(taskAggregate, id);
    if (id === undefined || !task || task.position >= before) return [];
    return [openTask(this.context, id, task) ?? task, ...(await this.lineageOf(task.spec.parent, task.position))];
  }

  private async run(context: Context, order: JobOrder, output: Output): Promise<JobEnd> {
    const { command, cwd, facts, members, rank, graceMs, meetingPort } = order;
    let guard: Guard | undefined;
    const env = { ...facts, ...gangEnvironment(context.state.live(hostAggregate), members, rank, meetingPort) };
    const placement = { ...this.job.placement, units: this.claim?.units ?? [] };
    try {
      guard = await context.machine.startGuard({ cwd, graceMs, output });
      const exit = await scoped(this.hosting.halt, (signal, stop) => {
        const onStart = (started: Guard): void => void this.obey(started, signal).then(stop, stop);
        return runJob(context, { command, cwd, output, env, graceMs, guard, onStart }, placement, signal);
      });
      const end = this.hosting.halt.aborted ? this.cutShort("was stopped, and ended the job") : exit;
      context.kept?.keep(this.stream, { placement: this.job.placement, workerKey: context.log.key, end });
      return end;
    } catch (error) {
      if (!(error instanceof TenureError)) throw error;
      return this.failure(`could not start the job. ${error.message}`);
    } finally {
      if (guard) await this.evictAndRecord(occupantOf(context, guard, placement));
    }
  }

  /** Passes on the holder's signals. Resolves when the job must stop. */
  private obey(guard: Guard, signal: AbortSignal): Promise<unknown> {
    let passedOn = 0;
    return watchFleet(this.context, signal, () => {
      const { signals = [], stopAsked } = this.context.state.peek(jobAggregate, this.id) ?? {};
      for (const name of signals.slice(passedOn)) guard.signal(name);
      passedOn = signals.length;
      return stopAsked ?? revocation(this.context, [this.job.placement]);
    }).catch((error) => {
      // Without the store its holder can no longer stop it. A server would never end, and any other job goes on.
      if (!isStoreLost(error) || this.job.order.listens) throw error;
      return aborted(signal);
    });
  }

  /** The guard of a dead worker ends its job, so nothing is left but to make sure, and to say so. */
  private async settleInherited(known: JobEnd | undefined): Promise<JobEnd> {
    for (const occupant of this.claim?.occupants ?? []) await this.evictAndRecord(occupant);
    return known ?? this.cutShort("stopped before it could record how the job ended");
  }

  /** An occupant that will not go stays on the claim, which then cannot be released. */
  private async evictAndRecord(occupant: Occupant): Promise<void> {
    const { context } = this;
    const { placement } = this.job;
    if ((await context.machine.evict(occupant, LEFTOVER_GRACE_MS)).kind !== "gone") return;
    accepted(await changeIsland(context, placement.island, vacated(placement, occupant.id), { outlast: "outages" }));
  }

  private record(command: JobCommand): Promise<unknown> {
    return changeJob(this.context, this.id, command, { outlast: "outages" }).then(accepted);
  }

  private failure(what: string): JobEnd {
    return { kind: "unstarted", reason: `The worker on ${this.context.machine.self.host} ${what}` };
  }

  private cutShort(what: string): JobEnd {
    return { kind: "signalled", signal: "SIGKILL", reason: `the worker on ${this.context.machine.self.host} ${what}` };
  }
}
