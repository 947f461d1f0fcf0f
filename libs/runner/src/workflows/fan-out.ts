import { scoped } from "@tenure/host";
import {
  childSpecOf,
  DEFAULT_PARALLEL,
  type FanOut,
  inputsOf,
  isSettled,
  itemsOf,
  joinChildren,
  mayStartMore,
  spawnChildren,
  type Task,
  taskAggregate,
} from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { withPrefix } from "../output/prefix.ts";
import type { TaskOutput } from "../output/write.ts";
import { startTask, takeTask } from "../steps/chain.ts";
import { fenceOf } from "../steps/driver.ts";
import type { WorkEnd } from "../steps/run-step.ts";
import { type Rest, record, type TaskSession } from "./session.ts";

type Driver = (session: TaskSession) => Promise<Rest>;

/** A step that runs a child task for each item. Children that an earlier attempt finished are not run again. */
export class FanOutStep {
  private readonly ended = new Map<string, Task>();
  /** A child that a shutdown ended has not failed, so the step cannot be joined without it. */
  private shutdown: WorkEnd | undefined;

  constructor(
    private readonly parent: TaskSession,
    private readonly fanOut: FanOut,
    private readonly output: TaskOutput,
    private readonly driver: Driver,
  ) {}

  async run(signal: AbortSignal): Promise<WorkEnd> {
    const { chain, context } = this.parent;
    const listed = itemsOf(chain.task, this.fanOut);
    if (E.isLeft(listed)) return { kind: "failed", reason: listed.left };
    const items = listed.right;
    const ids = items.map((_, index) => chain.task.children[index] ?? context.newId());
    if (chain.task.children.length < ids.length) await record(this.parent, spawnChildren(fenceOf(chain.task), ids));

    const unstarted = items.entries();
    await scoped(signal, async (together, stopAll) => {
      const lane = async (): Promise<void> => {
        for (const [index, item] of unstarted) {
          // Children that are running are left to finish, since a retry keeps what they achieve.
          if (together.aborted || this.shutdown || !mayStartMore(this.fanOut, items.length, [...this.ended])) return;
          const id = ids[index] as string;
          this.ended.set(id, await this.runChild(id, item, index, together));
        }
      };
      const lanes = Array.from({ length: Math.min(items.length, this.fanOut.parallel ?? DEFAULT_PARALLEL) }, lane);
      await Promise.all(lanes.map((each) => each.catch(stopAll)));
      await Promise.all(lanes);
    });
    const inOrder = [...this.ended].sort(([a], [b]) => ids.indexOf(a) - ids.indexOf(b));
    const end = joinChildren(chain.task, this.fanOut, items.length, inOrder);
    return end.kind === "failed" && end.needsPerson ? end : (this.shutdown ?? end);
  }

  private async runChild(id: string, item: string, index: number, signal: AbortSignal): Promise<Task> {
    const { context, chain: parent, options } = this.parent;
    const earlier = await context.state.load(taskAggregate, id);
    if (earlier?.status === "Done") return earlier;
    const chain = earlier
      ? await takeTask(context, id, true)
      : await startTask(context, childSpecOf(parent.id, parent.task, this.fanOut, item, index), id);
    if (isSettled(chain.task)) return chain.task;
    return withPrefix(`[${item.slice(0, 40)}] `, this.output, async (echo) => {
      const childOptions = { ...options, signal, output: { ...options.output, echo, secrets: this.output.secrets } };
      const inherited = inputsOf(parent.task.spec, parent.task.results);
      const { task, end } = await this.driver({ context, chain, options: childOptions, inherited });
      if (end?.kind === "shutdown") this.shutdown = { ...end, reason: `${task.spec.name}: ${end.reason}` };
      return task;
    });
  }
}
