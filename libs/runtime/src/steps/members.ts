import { gangEnvironment, hostAggregate } from "@tenure/claims";
import type { Placement } from "@tenure/contracts";
import type { JobExit } from "@tenure/host";
import { type Context, scoped } from "../core/index.ts";
import { type Job, runJob, succeeded } from "./job.ts";

function runMember(
  context: Context,
  job: Job,
  members: readonly Placement[],
  rank: number,
  signal: AbortSignal,
): Promise<JobExit> {
  const env = { ...job.env, ...gangEnvironment(context.fleet.live(hostAggregate), members, rank) };
  return runJob(context, { ...job, env, guard: rank === 0 ? job.guard : undefined }, members[rank], signal);
}

/**
 * Runs a step's command once on each of its placements, or once here if it has none. The first member to fail ends
 * the others, and its exit is the step's.
 */
export function runMembers(
  context: Context,
  job: Job,
  members: readonly Placement[],
  signal: AbortSignal,
): Promise<JobExit> {
  if (members.length <= 1) return runMember(context, job, members, 0, signal);
  return scoped(signal, async (together, endAll) => {
    const endings: Promise<JobExit>[] = [];
    const runs = members.map(async (_, rank) => {
      const run = runMember(context, job, members, rank, together);
      if (await run.then(succeeded, () => false)) return run;
      endings.push(run);
      endAll();
      return run;
    });
    await Promise.allSettled(runs);
    return (endings[0] ?? runs[0]) as Promise<JobExit>;
  });
}
