import { type Moment, shortId, streamProjection, TenureError } from "@tenure/contracts";
import { outputFiles, scoped } from "@tenure/host";
import { StoreError, type View } from "@tenure/log";
import { mayReadOutput } from "@tenure/policy";
import { childrenOf } from "@tenure/projections";
import { isSettled, outputAggregate, type Task, taskAggregate } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt } from "../fleet/at.ts";
import { newsIn, OutputReader, type OutputScope } from "./output-reader.ts";

/** A file rings no bell when it grows. */
const FOLLOW_MS = 200;

/** Whether nothing more will be printed. A detached task outlives its owner, since another worker takes it. */
export function isOver({ machine }: ReadContext, task: Task | undefined): boolean {
  if (!task || isSettled(task)) return true;
  return !task.detached && task.owner !== undefined && machine.presenceOf(task.owner.process) === "gone";
}

export interface Reading extends OutputScope {
  /** Goes on until the task comes to rest, its owner is seen dead, or this aborts. */
  readonly follow?: AbortSignal | undefined;
}

/** How to read the output that there was at a moment, or that there is. `fleet` is the fleet at that moment. */
export function readingAt(home: string, fleet: View, at: Moment | undefined): Reading {
  return { at, files: outputFiles(home, at && ("time" in at ? at.time : fleet.recordedAt)) };
}

function refuseStranger({ log }: ReadContext, id: string, task: Task): void {
  if (mayReadOutput(log.trust, log.key, task)) return;
  throw new TenureError(
    "failed",
    `The output of task ${shortId(id)} is for ${task.submitter.name} and administrators.`,
  );
}

/** A task's output, as it was printed. */
export async function* readOutput(context: ReadContext, id: string, reading: Reading): AsyncGenerator<Uint8Array> {
  const { state, clock } = context;
  const { follow } = reading;
  const reader = new OutputReader(context, id, reading);
  for (;;) {
    await state.catchUp();
    const task = await state.load(taskAggregate, id);
    if (!task) return;
    refuseStranger(context, id, task);
    for await (const { bytes } of reader.news(task)) yield bytes;
    if (!follow || follow.aborted || isOver(context, task)) return;
    await clock.sleep(FOLLOW_MS, follow);
  }
}

/** For whoever waits on a job on another host: passes on what reaches `output-<id>` while `work` runs, to the last. */
export async function relayingOutput<A>(
  context: ReadContext,
  id: string,
  onChunk: (chunk: Uint8Array) => void,
  work: () => Promise<A>,
): Promise<A> {
  const { log, state, clock } = context;
  const task = await state.load(taskAggregate, id);
  // The stream may be empty, and a wait from its last record would then have the server search the whole log.
  let readThrough = state.position;
  const view = await log.view(streamProjection(outputAggregate, id));

  async function relay(signal: AbortSignal): Promise<void> {
    for (let isLast = false; !isLast; ) {
      isLast = signal.aborted;
      try {
        if (!isLast) await view.waitBeyond(Math.max(view.position, readThrough), signal);
        isLast = signal.aborted;
        const { position } = state;
        for await (const { bytes } of newsIn(context, view, task)) onChunk(bytes);
        readThrough = position;
      } catch (error) {
        if (!(error instanceof StoreError)) throw error;
        await clock.sleep(FOLLOW_MS, signal);
      }
    }
  }

  return scoped(log.closed, async (signal, stop) => {
    const [working, relaying] = [work().finally(stop), relay(signal)];
    await Promise.allSettled([working, relaying]);
    await relaying;
    return working;
  });
}

/** As `readOutput`. A run prints nothing itself, so for one it gives its model servers' output, one after another. */
export async function* readLogs(
  context: ReadContext,
  id: string,
  task: Task,
  reading: Reading,
): AsyncGenerator<Uint8Array> {
  if (task.spec.kind !== "eval") return yield* readOutput(context, id, reading);
  const { state, clock } = context;
  let shown = 0;
  for (;;) {
    const hasEnded = !reading.follow || reading.follow.aborted || isOver(context, state.peek(taskAggregate, id));
    for (const server of childrenOf(await fleetAt(context, reading.at), { id, task }).slice(shown)) {
      shown++;
      yield Buffer.from(`--- ${server.task.spec.name}\n`);
      yield* readOutput(context, server.id, reading);
    }
    if (hasEnded) return;
    await clock.sleep(FOLLOW_MS, reading.follow);
    await state.catchUp();
  }
}
