import { type Placement, shortId, TenureError } from "@tenure/contracts";
import { folderOf } from "@tenure/evals/plan";
import { scoped } from "../core/index.ts";
import type { Runtime } from "../open/index.ts";
import { outputFiles, withOutput } from "../output/index.ts";
import { refuseImpossible, runStep, startTask, type WorkEnd } from "../steps/index.ts";
import type { Execution, RunOptions } from "./execution.ts";
import { reachedAt } from "./served-at.ts";
import { type ServedTarget, Server, type Use } from "./server.ts";

/** Targets that take turns jostle for a moment at each handover, which is not worth telling. */
const QUIET_WAIT_MS = 250;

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
