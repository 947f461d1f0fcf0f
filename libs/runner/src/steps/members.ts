import { gangEnvironment, gangPort, hostAggregate } from "@tenure/claims";
import type { Context } from "@tenure/commands";
import type { Placement } from "@tenure/contracts";
import type { JobExit } from "@tenure/host";
import { scoped } from "@tenure/host";
import { liveClaims } from "@tenure/projections";
import { relayingOutput } from "@tenure/queries";
import { type Job, type RemoteStart, runJob, succeeded } from "./job.ts";
import { runRemoteJob } from "./remote-job.ts";

const isRemote = ({ machine }: Context, { host }: Placement): boolean => host !== machine.self.host;

function runMember(
  context: Context,
  job: Job,
  members: readonly Placement[],
  rank: number,
  signal: AbortSignal,
): Promise<JobExit> {
  const placement = members[rank];
  if (placement && isRemote(context, placement)) return runRemoteJob(context, job, members, placement, signal);
  const env = { ...job.env, ...gangEnvironment(context.state.live(hostAggregate), members, rank, job.meetingPort) };
  return runJob(context, { ...job, env, guard: rank === 0 ? job.guard : undefined }, placement, signal);
}

/** The others wait for a leader on another host to say which port it has found free. */
function startGang(context: Context, job: Job, members: readonly Placement[], signal: AbortSignal): Promise<JobExit>[] {
  const [leader] = members as [Placement];
  const start = (rank: number, own: Partial<Job>): Promise<JobExit> =>
    runMember(context, { ...job, ...own }, members, rank, signal);
  if (!isRemote(context, leader)) {
    const meetingPort = gangPort(leader, context.machine.isListenedOn);
    return members.map((_, rank) => start(rank, { meetingPort }));
  }
  let announce: (taken?: RemoteStart) => void = () => {};
  const announced = new Promise<RemoteStart | undefined>((resolve) => {
    announce = resolve;
  });
  function onRemoteStart(taken: RemoteStart): void {
    job.onRemoteStart?.(taken);
    announce(taken);
  }
  const leading = start(0, { onRemoteStart }).finally(announce);
  const follow = (rank: number): Promise<JobExit> =>
    announced.then((taken) => (taken ? start(rank, { meetingPort: taken.port }) : leading));
  return members.map((_, rank) => (rank === 0 ? leading : follow(rank)));
}

function runTogether(context: Context, job: Job, members: readonly Placement[], signal: AbortSignal): Promise<JobExit> {
  if (members.length <= 1) return runMember(context, job, members, 0, signal);
  return scoped(signal, async (together, endAll) => {
    const endings: Promise<JobExit>[] = [];
    const runs = startGang(context, job, members, together).map(async (run) => {
      if (await run.then(succeeded, () => false)) return run;
      endings.push(run);
      endAll();
      return run;
    });
    await Promise.allSettled(runs);
    return (endings[0] ?? runs[0]) as Promise<JobExit>;
  });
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
  const run = (): Promise<JobExit> => runTogether(context, job, members, signal);
  const remote = members.find((placement) => isRemote(context, placement));
  const task = remote && liveClaims(context.state).find(({ claim }) => claim.claim === remote.claim)?.claim.task;
  return task && job.onRemoteOutput ? relayingOutput(context, task, job.onRemoteOutput, run) : run();
}
