import { withPort } from "@tenure/claims";
import { formatDuration, type Placement, plural, shortId, TenureError } from "@tenure/contracts";
import { folderOf } from "@tenure/evals/plan";
import type { ApiTarget, Serve } from "@tenure/evals/suite";
import type { Guard } from "@tenure/host";
import { freePort, openTarget, probeReady, providerOf, redactor } from "@tenure/targets";
import { scoped } from "../core/index.ts";
import type { Runtime } from "../open/index.ts";
import { type Output, outputFiles, withOutput } from "../output/index.ts";
import {
  type RemoteStart,
  refuseImpossible,
  runMembers,
  runStep,
  startTask,
  type WorkEnd,
  workEndOf,
} from "../steps/index.ts";
import type { Execution, RunOptions } from "./execution.ts";
import type { Line } from "./grader.ts";
import { reachedAt, unproxied } from "./served-at.ts";
import { rightOf } from "./source.ts";

export type ServedTarget = ApiTarget & { readonly serve: Serve };

/** Calls the server until nothing is left, which gives true, or its channel closes. */
type Use = (line: Line) => Promise<boolean>;

const MOST_RESTARTS = 3;
/** A server has nothing to save, and the next target is waiting for its units. */
const STOP_GRACE_MS = 2000;
const FIRST_PROBE_MS = 20;
const SLOWEST_PROBE_MS = 1000;
/** Targets that take turns jostle for a moment at each handover, which is not worth telling. */
const QUIET_WAIT_MS = 250;
const LAST_WORDS_LENGTH = 400;

/** How one start of the server ended. Only one that `died` is worth another. */
type Life = WorkEnd | { readonly kind: "died"; readonly reason: string };

/** The server of one target, under one claim. */
class Server {
  private lastWords = "";

  constructor(
    private readonly execution: Execution,
    private readonly spec: ServedTarget,
    private readonly placement: Placement | undefined,
    private readonly output: Output,
  ) {}

  async run(use: Use, signal: AbortSignal): Promise<WorkEnd> {
    for (let restarts = 0; ; restarts++) {
      const life = await scoped(signal, (alive, end) => this.live(use, alive, end));
      if (life.kind !== "died") return life;
      if (signal.aborted || this.execution.halted.aborted) return { kind: "done" };
      if (restarts === MOST_RESTARTS) {
        return { kind: "failed", reason: `${life.reason} after ${plural(restarts, "restart")}${this.quote()}` };
      }
      this.execution.notify(`${this.spec.name}: ${life.reason}. Starting it again.`);
    }
  }

  /** `alive` aborts when the server exits, and aborting it stops the server. */
  private async live(use: Use, alive: AbortSignal, end: () => void): Promise<Life> {
    const { runtime, plan, options } = this.execution.setting;
    const { placement } = this;
    const isRemote = placement !== undefined && placement.host !== runtime.machine.self.host;
    // On another host it is the worker that knows which port is free.
    let port = isRemote ? undefined : await freePort();
    const listenOn = isRemote ? "0.0.0.0" : "127.0.0.1";
    const command = withPort(this.spec.serve.command, port).map((word) => word.replaceAll("{{host}}", listenOn));
    const cwd = folderOf(plan);
    let guard: Guard | undefined;
    this.lastWords = "";
    const onStart = (started: Guard): void => {
      guard = started;
    };
    const onRemoteStart = (started: RemoteStart): void => {
      port = started.port;
    };
    const job = { command, cwd, facts: options.variables, graceMs: STOP_GRACE_MS, listens: true };
    const hooks = { onStart, onRemoteStart, output: { onChunk: this.onChunk }, onRemoteOutput: this.onChunk };
    const exiting = runMembers(runtime, { ...job, ...hooks }, placement ? [placement] : [], alive);
    exiting.then(end, end);

    let life: Life | "never-ready" | undefined;
    try {
      while (port === undefined && !alive.aborted) await runtime.clock.sleep(FIRST_PROBE_MS, alive);
      const problem = port === undefined ? undefined : await this.whyNotReady(port, alive);
      if (alive.aborted || port === undefined) life = "never-ready";
      else life = problem === undefined ? await this.call(use, port, alive) : { kind: "failed", reason: problem };
    } finally {
      end();
      await exiting;
    }
    if (typeof life === "object") return life;
    // What a dead server leaves behind may still hold the memory that the next one needs.
    if (guard) await runtime.machine.evict(guard.occupant, 0);
    const ending = workEndOf(await exiting);
    const reason = `its server ${ending.kind === "done" ? "exited" : ending.reason.replace(/^killed/, "was killed")}`;
    const lostItsPort = /address already in use/i.test(this.lastWords);
    return life === "never-ready" && !lostItsPort
      ? { kind: "failed", reason: `${reason} before it was ready${this.quote()}` }
      : { kind: "died", reason };
  }

  private async whyNotReady(port: number, alive: AbortSignal): Promise<string | undefined> {
    const { clock } = this.execution.setting.runtime;
    const { ready, readyTimeoutMs } = this.spec.serve;
    const began = clock.elapsed();
    while (!alive.aborted) {
      const probe = await probeReady(this.spec, port, alive);
      const waitedMs = clock.elapsed() - began;
      if (probe.ready) break;
      if (waitedMs >= readyTimeoutMs) {
        return `its server was not ready at ${ready} within ${formatDuration(readyTimeoutMs)}: ${probe.why}${this.quote()}`;
      }
      await clock.sleep(Math.min(FIRST_PROBE_MS + waitedMs / 20, SLOWEST_PROBE_MS), alive);
    }
    return undefined;
  }

  /** Gives nothing if the server died with work left. */
  private async call(use: Use, port: number, alive: AbortSignal): Promise<WorkEnd | undefined> {
    const { dispatcher, setting } = this.execution;
    const target = await rightOf(
      openTarget(this.spec, {
        env: unproxied(setting.runtime.env, this.spec, port),
        folder: folderOf(setting.plan),
        port,
      }),
    );
    const channel = dispatcher.openChannel(providerOf(this.spec), alive);
    const isFinished = await use({ target, channel, claim: this.placement?.claim }).finally(() => target.close());
    const reason = alive.aborted ? undefined : channel.lane.stopped;
    if (reason !== undefined) return { kind: "failed", reason };
    return isFinished || !alive.aborted ? { kind: "done" } : undefined;
  }

  private readonly onChunk = (chunk: Uint8Array): void => {
    this.output.onChunk(chunk);
    this.lastWords = (this.lastWords + Buffer.from(chunk).toString()).slice(-8 * LAST_WORDS_LENGTH);
  };

  private quote(): string {
    const words = redactor(this.execution.setting.runtime.env).text(this.lastWords).trim().slice(-LAST_WORDS_LENGTH);
    return words === "" ? "" : `. Its output ends: ${words.split("\n").slice(-3).join(" | ")}`;
  }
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
  if (waitMs === undefined) await refuseImpossible(runtime, needs);
}

/**
 * Runs a target's server as a child task: claims units, starts it, lets `use` call it, stops it and releases.
 * Gives the reason if that ended with work left.
 */
export async function serve(execution: Execution, spec: ServedTarget, use: Use): Promise<string | undefined> {
  const { runtime, stream, plan, options, signal } = execution.setting;
  const {
    name,
    serve: { command, needs },
  } = spec;
  if (execution.halted.aborted) return undefined;
  const steps = [{ name: "serve", run: command, needs }];
  const chain = await startTask(runtime, { kind: "serve", name, steps, cwd: folderOf(plan), parent: stream.id });

  const end = await scoped(signal, (stop, giveUp) => {
    // Once the budget is spent there is no reason to wait for units, though calls in flight may finish.
    const stopWaiting = (): void => giveUp(options.signal?.reason);
    execution.halted.addEventListener("abort", stopWaiting, { signal: stop });
    if (execution.halted.aborted) stopWaiting();
    let waitingFor: string | undefined;
    const onWaiting = async (reason: string): Promise<void> => {
      waitingFor = reason;
      await runtime.clock.sleep(QUIET_WAIT_MS, stop);
      if (waitingFor === reason && !stop.aborted) execution.notify(`${name}: waiting: ${reason}`);
    };
    const work = ([placement]: readonly Placement[], stopped: AbortSignal): Promise<WorkEnd> => {
      waitingFor = undefined;
      execution.halted.removeEventListener("abort", stopWaiting);
      execution.notify(`${name}: starting its server on ${placement?.island}, units ${placement?.units.join(",")}`);
      // The worker of a server on another host does that itself.
      const shared = options.sharesOutput && placement?.host === runtime.machine.self.host ? runtime : undefined;
      return withOutput(runtime, chain.id, { files: outputFiles(runtime.home), shared }, (output) =>
        new Server(execution, reachedAt(runtime, spec, placement), placement, output).run(use, stopped),
      );
    };
    return runStep(runtime, chain, work, {
      signal: stop,
      waitMs: options.waitMs,
      onWaiting,
      onProblem: (message) => execution.notify(message),
    });
  });
  if (end.kind === "done") return undefined;
  if (end.kind === "no-capacity") return `no units in time: ${end.reason}`;
  return end.kind === "failed" ? `${end.reason} (tenure logs ${shortId(chain.id)})` : end.reason;
}
