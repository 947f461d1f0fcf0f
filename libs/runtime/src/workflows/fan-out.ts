import { shortId } from "@tenure/contracts";
import {
  childSpecOf,
  DEFAULT_PARALLEL,
  type FanOut,
  inputsOf,
  isSettled,
  itemsOf,
  joinedOutput,
  spawnChildren,
  successesNeeded,
  type Task,
  taskAggregate,
} from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { scoped } from "../core/index.ts";
import { type Output, withPrefix } from "../output/index.ts";
import { startTask, takeTask, tenancyOf, type WorkEnd } from "../steps/index.ts";
import { type Drive, type Rest, record } from "./drive.ts";

export type Driver = (drive: Drive) => Promise<Rest>;

const failed = (reason: string): WorkEnd => ({ kind: "failed", reason });

/** A step that runs a child task for each item. Children that an earlier attempt finished are not run again. */
export class FanOutStep {
  private readonly ended = new Map<string, Task>();

  constructor(
    private readonly parent: Drive,
    private readonly fanOut: FanOut,
    private readonly output: Output,
    private readonly driver: Driver,
  ) {}

  async run(signal: AbortSignal): Promise<WorkEnd> {
    const { chain, context } = this.parent;
    const listed = itemsOf(chain.task, this.fanOut);
    if (E.isLeft(listed)) return failed(listed.left);
    const items = listed.right;
    const ids = items.map((_, index) => chain.task.children[index] ?? context.newId());
    if (chain.task.children.length < ids.length) await record(this.parent, spawnChildren(tenancyOf(chain.task), ids));

    const needed = successesNeeded(this.fanOut.join, items.length);
    const unstarted = items.entries();
    await scoped(signal, async (together, stopAll) => {
      const lane = async (): Promise<void> => {
        for (const [index, item] of unstarted) {
          // Children that are running are left to finish, since a retry keeps what they achieve.
          if (together.aborted || items.length - this.unsuccessful().length < needed) return;
          const id = ids[index] as string;
          this.ended.set(id, await this.runChild(id, item, together));
        }
      };
      const lanes = Array.from({ length: Math.min(items.length, this.fanOut.parallel ?? DEFAULT_PARALLEL) }, lane);
      await Promise.all(lanes.map((each) => each.catch(stopAll)));
      await Promise.all(lanes);
    });
    return this.join(ids, needed);
  }

  private unsuccessful(): [id: string, child: Task][] {
    return [...this.ended].filter(([, child]) => child.status !== "Done");
  }

  private async runChild(id: string, item: string, signal: AbortSignal): Promise<Task> {
    const { context, chain: parent, options } = this.parent;
    const earlier = await context.fleet.state(taskAggregate, id);
    if (earlier?.status === "Done") return earlier;
    const chain = earlier
      ? await takeTask(context, id, true)
      : await startTask(context, childSpecOf(parent.id, parent.task, this.fanOut, item), id);
    if (isSettled(chain.task)) return chain.task;
    return withPrefix(`[${item.slice(0, 40)}] `, this.output.onChunk, async (echo) => {
      const childOptions = { ...options, signal, output: { ...options.output, echo } };
      const inherited = inputsOf(parent.task.spec, parent.task.results);
      return (await this.driver({ context, chain, options: childOptions, inherited })).task;
    });
  }

  private join(ids: readonly string[], needed: number): WorkEnd {
    const unsuccessful = this.unsuccessful();
    const describe = ([id, child]: [string, Task]): string =>
      `${child.spec.name}, task ${shortId(id)}, is ${child.status}: ${child.reason}`;
    const blocked = unsuccessful.find(([, child]) => child.status === "Blocked");
    if (blocked) return { kind: "failed", reason: describe(blocked), needsPerson: true };

    const successes = this.ended.size - unsuccessful.length;
    if (successes < needed) {
      const count = `${successes} of ${ids.length} items succeeded, and it needs ${needed}`;
      return failed([count, ...unsuccessful.slice(0, 1).map(describe)].join(". "));
    }
    const output = joinedOutput(ids.flatMap((id) => this.ended.get(id) ?? []));
    return E.isLeft(output) ? failed(output.left) : { kind: "done", output: output.right };
  }
}
