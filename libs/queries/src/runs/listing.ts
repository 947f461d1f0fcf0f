import type { Moment } from "@tenure/contracts";
import { Amount, Count, Id, Strings, struct } from "@tenure/contracts";
import { Matrix } from "@tenure/evals/plan";
import { Observed, RunStatus } from "@tenure/evals/results";
import { countsOf, summaryOfRun } from "@tenure/evals/runs";
import { LISTS, liveTasks, tasksOn } from "@tenure/projections";
import * as t from "io-ts";
import type { ReadContext } from "../context.ts";
import { fleetAt } from "../fleet/at.ts";
import { type FoundRun, readRun } from "./find.ts";

const counts = { cases: Count, passed: Count, failed: Count, errored: Count, skipped: Count, pending: Count };

/** One row of `runs --json`. */
export const RunListing = struct(
  {
    run: t.string,
    suite: t.string,
    status: RunStatus,
    user: t.string,
    startedAt: t.string,
    targets: Strings,
    totals: t.type(counts),
    byTarget: t.readonlyArray(t.type({ target: t.string, ...counts })),
    /** Unlike a summary's cost, this leaves out the responses that a rescore took from another run. */
    spentUsd: Amount,
  },
  {
    endedAt: t.string,
    endedBecause: t.string,
    rescores: Id,
    observed: Observed,
    erased: t.boolean,
    stoppedEarly: t.boolean,
  },
);
export type RunListing = t.TypeOf<typeof RunListing>;

function listingOf({ stream: { id, run, results }, task, plan, status, observed, erased }: FoundRun): RunListing {
  const ended = status === "running" ? undefined : (run.session?.ended ?? { at: task.since, reason: task.reason });
  return {
    run: id,
    suite: plan.name,
    status,
    user: task.submitter.name,
    startedAt: new Date(task.submittedAt).toISOString(),
    endedAt: ended && new Date(ended.at).toISOString(),
    endedBecause: ended?.reason,
    targets: new Matrix(plan.evals).targets,
    totals: countsOf(run),
    byTarget: summaryOfRun(results.tally, id, run).targets.map(
      ({ target, cases, passed, failed, errored, skipped, pending }) => ({
        ...{ target, cases, passed, failed, errored, skipped, pending },
      }),
    ),
    spentUsd: run.spentUsd,
    rescores: plan.source.rescores,
    observed,
    erased,
    stoppedEarly: run.session?.ended?.stoppedEarly && true,
  };
}

/** The latest comes first. */
export async function* runsOfCaller(context: ReadContext): AsyncGenerator<FoundRun> {
  for (const { id, task } of tasksOn(await fleetAt(context, undefined), LISTS.runsOf(context.log.key))) {
    const found = await readRun(context, id, task);
    if (found) yield found;
  }
}

/** The latest comes first. */
export async function listRuns(
  context: ReadContext,
  at?: Moment,
  limit = Number.POSITIVE_INFINITY,
): Promise<RunListing[]> {
  const listings: RunListing[] = [];
  for (const { id, task } of tasksOn(await fleetAt(context, at), LISTS.runs())) {
    if (listings.length >= limit) break;
    const found = await readRun(context, id, task, at);
    if (found) listings.push(listingOf(found));
  }
  return listings;
}

/** Those whose tasks have not ended. */
export async function liveRuns(context: ReadContext): Promise<FoundRun[]> {
  const runs: FoundRun[] = [];
  for (const [id, task] of liveTasks(context.state)) {
    const found = await readRun(context, id, task);
    if (found) runs.push(found);
  }
  return runs;
}
