import { exchangesIn } from "@tenure/evals/runs";
import { type FoundTask, LISTS, tasksEverOn } from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { latestRecords } from "./cases.ts";
import { RunReader } from "./stream.ts";

interface Copy extends FoundTask {
  /** All of a rescore's prompts and responses are copies. A run that reused replies has text of its own too. */
  readonly isRescore: boolean;
}

async function reusesFrom(context: ReadContext, stream: RunReader, sources: ReadonlySet<string>): Promise<boolean> {
  for await (const records of stream.run.session?.reuse?.length ? latestRecords(context, stream) : []) {
    const exchanges = records.flatMap((record) => [...exchangesIn(record), ...(record.judgements ?? [])]);
    if (exchanges.some(({ reusedFrom }) => reusedFrom && sources.has(reusedFrom.run))) return true;
  }
  return false;
}

/** The runs that still hold text from one of `originals`, or from a rescore of one. */
export async function copiesOf(context: ReadContext, originals: readonly FoundTask[]): Promise<Copy[]> {
  const runs = originals.filter(({ task }) => task.spec.kind === "eval");
  const first = Math.min(...runs.map(({ task }) => task.position));
  const sources = new Set(runs.map(({ id }) => id));
  const copies: Copy[] = [];
  const later: FoundTask[] = [];
  for (const run of tasksEverOn(context.state, [LISTS.runs()])) {
    if (run.task.position <= first) break;
    later.push(run);
  }
  for (const { id, task } of later.reverse()) {
    if (sources.has(id)) continue;
    const stream = await RunReader.read(context, id);
    const isRescore = sources.has(stream.run.plan?.source.rescores ?? "");
    if (!isRescore && !(await reusesFrom(context, stream, sources))) continue;
    if (isRescore) sources.add(id);
    if (task.content === "erasable") copies.push({ id, task, isRescore });
  }
  return copies;
}
