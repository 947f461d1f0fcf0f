import { withPort } from "@tenure/claims";
import { formatDuration, maskText, type Placement, plural, secretValues } from "@tenure/contracts";
import type { Target } from "@tenure/evals/calls";
import { folderOf, labelOf } from "@tenure/evals/plan";
import type { ApiTarget, Serve } from "@tenure/evals/suite";
import type { Guard, Output } from "@tenure/host";
import { aborted, scoped } from "@tenure/host";
import { knownSecrets } from "@tenure/queries";
import { masking, runMembers, type WorkEnd, workEndOf } from "@tenure/runner";
import { endpointOf, serverCommand } from "@tenure/targets";
import type { Execution } from "../execution.ts";
import { type EvalPorts, portsOf } from "../ports.ts";
import { rightOf } from "../sources/source.ts";
import { Checkup } from "./checkup.ts";
import { type Access, localAccess, type Route, remoteAccess } from "./served-at.ts";

export type ServedTarget = ApiTarget & { readonly serve: Serve };

/** One start of a server, which can be called until `alive` aborts. */
export interface Endpoint {
  readonly target: Pick<Target, "call">;
  readonly claim: string | undefined;
  readonly alive: AbortSignal;
  /** Whether it has ended, and not because Tenure wanted its units. */
  hasDied(): boolean;
  readonly checkup: Checkup;
  restart(why: string): void;
}

type OnReady = (endpoint: Omit<Endpoint, "hasDied">) => void;

const MOST_RESTARTS = 3;
/** A server has nothing to save, and the next target is waiting for its units. */
const STOP_GRACE_MS = 2000;
const FIRST_PROBE_MS = 20;
const SLOWEST_PROBE_MS = 1000;
/** How long a server that has failed a call may then go on saying that it is not ready. */
const RECOVERY_MS = 60_000;
/** The same for one of several, whose calls could go to another. */
const REPLICA_RECOVERY_MS = 10_000;
const LAST_WORDS_LENGTH = 400;

/** How one start of the server ended. Only one that `died` is worth another. */
type Life = WorkEnd | { readonly kind: "died"; readonly reason: string };

/** One replica's server, under one claim. */
export class Server {
  private lastWords = "";
  private access: Access | undefined;
  /** Why this start of the server was given up while it still ran. */
  private sickness: string | undefined;
  private checkup: Checkup | undefined;

  constructor(
    private readonly execution: Execution,
    private readonly spec: ServedTarget,
    private readonly placement: Placement | undefined,
    private readonly output: Output,
  ) {}

  /** Keeps it up until `signal` aborts. The count of its restarts begins again if its deaths are excused. */
  async run(use: (endpoint: Endpoint) => void, isExcused: () => boolean, signal: AbortSignal): Promise<WorkEnd> {
    const onReady: OnReady = (endpoint) =>
      use({ ...endpoint, hasDied: () => endpoint.alive.aborted && !signal.aborted });
    for (let restarts = 0; ; restarts++) {
      const life = await scoped(signal, (alive, end) => this.live(onReady, alive, end));
      if (signal.aborted || this.execution.halted.aborted) return { kind: "done" };
      if (life.kind !== "died") return life;
      if (isExcused()) restarts = 0;
      if (restarts === MOST_RESTARTS) {
        return { kind: "failed", reason: `${life.reason} after ${plural(restarts, "restart")}${this.quote()}` };
      }
      this.execution.notify(`${labelOf(this.spec)}: ${life.reason}. Starting it again.`);
    }
  }

  private get ports(): EvalPorts {
    return portsOf(this.execution.context.runtime);
  }

  /** `alive` aborts when the server exits, and aborting it stops the server. */
  private async live(onReady: OnReady, alive: AbortSignal, end: () => void): Promise<Life> {
    const { runtime, plan, options } = this.execution.context;
    const { placement } = this;
    const isRemote = placement !== undefined && placement.host !== runtime.machine.self.host;
    const access = isRemote ? remoteAccess(runtime, this.spec, placement) : await localAccess(runtime, this.spec);
    const command = withPort(serverCommand(this.spec), access.port);
    const cwd = folderOf(plan);
    let guard: Guard | undefined;
    this.lastWords = "";
    this.sickness = undefined;
    this.checkup = undefined;
    this.access = access;
    const onStart = (started: Guard): void => {
      guard = started;
    };
    const job = { command, cwd, facts: options.variables, graceMs: STOP_GRACE_MS, ...access.job };
    // SGLang prints its key as it starts.
    const secrets = [...knownSecrets(runtime), ...secretValues(access.job.env ?? {})];
    const output = masking(secrets, { onChunk: this.onChunk, close: async () => {} });
    // Calls to a host that has dropped off the network would fail only at their time-outs.
    const onRemoteSilence = (): void => void this.checkup?.run();
    const hooks = { onStart, output, onRemoteOutput: this.onChunk, onRemoteSilence };
    const exiting = runMembers(runtime, { ...job, ...hooks }, placement ? [placement] : [], alive);
    exiting.then(end, end);

    let life: Life | "never-ready" | undefined;
    try {
      const route = await this.awaitReady(access, alive);
      if (alive.aborted || route === undefined) life = "never-ready";
      else if (typeof route === "string") life = { kind: "failed", reason: route };
      else await this.offer(onReady, route, alive, end);
    } finally {
      end();
      await exiting.finally(() => output.close());
    }
    if (typeof life === "object") return life;
    // What a dead server leaves behind may still hold the memory that the next one needs.
    if (guard) await runtime.machine.evict(guard.occupant, 0);
    if (this.sickness !== undefined) return { kind: "died", reason: this.sickness };
    const ending = workEndOf(await exiting);
    const reason = `its server ${ending.kind === "done" ? "exited" : ending.reason.replace(/^killed/, "was killed")}`;
    const lostItsPort = /address already in use/i.test(this.lastWords);
    return life === "never-ready" && !lostItsPort
      ? { kind: "failed", reason: `${reason} before it was ready${this.quote()}` }
      : { kind: "died", reason };
  }

  /** Text says why the server cannot be used. */
  private async awaitReady(access: Access, alive: AbortSignal): Promise<Route | string | undefined> {
    const { clock } = this.execution.context.runtime;
    while (access.route() === undefined && !alive.aborted) await clock.sleep(FIRST_PROBE_MS, alive);
    const route = access.route();
    if (typeof route !== "object") return route;
    const problem = await this.whyNotReady(route, this.spec.serve.readyTimeoutMs, alive);
    if (problem !== undefined) return problem + this.quote();
    // On another host the relay looks.
    return (access.port !== undefined && (await this.ports.whyExposed(endpointOf(route.spec, route.port)))) || route;
  }

  private async whyNotReady(
    { spec, port, env }: Route,
    timeoutMs: number,
    alive: AbortSignal,
  ): Promise<string | undefined> {
    const { clock } = this.execution.context.runtime;
    const { ready } = this.spec.serve;
    const began = clock.elapsed();
    while (!alive.aborted) {
      const probe = await this.ports.probeReady(spec, port, { env, signal: alive });
      const waitedMs = clock.elapsed() - began;
      if (probe.ready) break;
      if (probe.isLasting) return `its server cannot be reached: ${probe.why}`;
      if (waitedMs >= timeoutMs) {
        return `its server was not ready at ${ready} within ${formatDuration(timeoutMs)}: ${probe.why}`;
      }
      await clock.sleep(Math.min(FIRST_PROBE_MS + waitedMs / 20, SLOWEST_PROBE_MS), alive);
    }
    return undefined;
  }

  private async offer(onReady: OnReady, route: Route, alive: AbortSignal, end: () => void): Promise<void> {
    const { spec, env, port } = route;
    const folder = folderOf(this.execution.context.plan);
    const target = await rightOf(this.ports.openTarget(spec, { env, port, folder }));
    const restart = (why: string): void => {
      this.sickness = why;
      end();
    };
    const { replicas, readyTimeoutMs } = this.spec.serve;
    const recoveryMs = Math.min((replicas?.max ?? 1) > 1 ? REPLICA_RECOVERY_MS : RECOVERY_MS, readyTimeoutMs);
    const checkup = new Checkup(async () => {
      const why = await this.whyNotReady(route, recoveryMs, alive);
      if (why !== undefined) restart(why);
    });
    this.checkup = checkup;
    const claim = this.placement?.claim;
    if (!alive.aborted) onReady({ target: checkup.watch(target), claim, alive, checkup, restart });
    await aborted(alive);
    await target.close();
  }

  private readonly onChunk = (chunk: Uint8Array): void => {
    this.output.onChunk(chunk);
    this.lastWords = (this.lastWords + Buffer.from(chunk).toString()).slice(-8 * LAST_WORDS_LENGTH);
  };

  private quote(): string {
    const route = this.access?.route();
    const key = typeof route === "object" ? route.env.TENURE_SERVE_KEY : undefined;
    const secrets = [...knownSecrets(this.execution.context.runtime), ...(key ? [key] : [])];
    const words = maskText(this.lastWords, secrets).trim().slice(-LAST_WORDS_LENGTH);
    return words === "" ? "" : `. Its output ends: ${words.split("\n").slice(-3).join(" | ")}`;
  }
}
