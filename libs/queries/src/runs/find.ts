import type { Moment } from "@tenure/contracts";
import { printable, shortId, TenureError } from "@tenure/contracts";
import type { Plan } from "@tenure/evals/plan";
import type { RunStatus } from "@tenure/evals/results";
import { countsOf, type Run, whatIsLeft } from "@tenure/evals/runs";
import { resolveId, tasksWithPrefix, UnknownId } from "@tenure/projections";
import { isFinal, type Task } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt } from "../fleet/at.ts";
import { RunReader } from "./stream.ts";

/** A run as of one moment. */
export interface FoundRun {
  readonly task: Task;
  readonly stream: RunReader;
  readonly plan: Plan;
  readonly status: RunStatus;
  /** Its content has been erased, by now. */
  readonly erased: true | undefined;
  /** What this process sees outside the log. A query about the past leaves it out. */
  readonly observed: { readonly ownerGone: true } | undefined;
}

function statusOf(task: Task, run: Run): RunStatus {
  const hasEnded = isFinal(task) || (run.session?.term === task.term && run.session.ended !== undefined);
  if (!hasEnded) return "running";
  return whatIsLeft(countsOf(run), run.session?.ended?.stoppedEarly) === undefined ? "complete" : "incomplete";
}

export async function readRun(
  context: ReadContext,
  id: string,
  task: Task,
  at?: Moment,
): Promise<FoundRun | undefined> {
  if (task.spec.kind !== "eval") return undefined;
  const stream = await RunReader.read(context, id, at);
  const { plan } = stream.run;
  const status = statusOf(task, stream.run);
  const erased = task.content === "erased" || context.log.erasures.has(id) || undefined;
  const isOrphan =
    !at && status === "running" && task.owner && context.machine.presenceOf(task.owner.process) === "gone";
  return plan && { task, stream, plan, status, erased, observed: isOrphan ? { ownerGone: true } : undefined };
}

/** Finds a run by its id, a unique prefix of it, or `last`. */
export async function findRun(context: ReadContext, typed: string, at?: Moment): Promise<FoundRun> {
  const view = await fleetAt(context, at);
  if (typed !== "last" && tasksWithPrefix(view, typed.trim(), 2).every(({ task }) => task.deleted)) {
    throw new UnknownId(
      "input",
      `No run has an id that starts with "${printable(typed)}". \`tenure runs\` lists them.`,
    );
  }
  const { id, task } = resolveId(view, context.log.key, typed, ["task"]);
  const found = await readRun(context, id, task, at);
  found?.stream.view.assertIntact();
  if (found) return found;
  throw new UnknownId("input", `Task ${shortId(id)} is not a run of an eval. \`tenure runs\` lists those.`);
}

/** As `findRun`, for a command that needs the run's prompts and responses. */
export async function findRunWithContent(context: ReadContext, typed: string): Promise<FoundRun> {
  const found = await findRun(context, typed);
  if (!found.erased) return found;
  throw new TenureError("input", `The content of run ${shortId(found.stream.id)} was erased. Start a new run.`);
}
