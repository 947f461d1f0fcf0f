import { Count, type Recorded } from "@tenure/contracts";
import { Replica, type RunEvent } from "@tenure/evals/runs";
import * as t from "io-ts";

/** `ready` is how many of the target's replicas were serving from then on. */
const ReadyPoint = t.type({ time: t.string, ready: Count });

/** The servers of one `serve` target. A replica that is not `isLive` has ended, or has died with its run. */
export const ReplicaHistory = t.type({
  target: t.string,
  replicas: t.readonlyArray(t.intersection([Replica, t.type({ since: t.string, isLive: t.boolean })])),
  points: t.readonlyArray(ReadyPoint),
});
export type ReplicaHistory = t.TypeOf<typeof ReplicaHistory>;

interface Served {
  /** By task. */
  readonly replicas: Map<string, ReplicaHistory["replicas"][number]>;
  readonly points: t.TypeOf<typeof ReadyPoint>[];
}

export interface Replicas {
  readonly byTarget: Map<string, Served>;
  /** An event gives a replica's cases only when its state changes. */
  readonly casesByClaim: Map<string, number>;
}

const LIVE_STATES: readonly Replica["state"][] = ["waiting", "starting", "ready"];

function countReady({ replicas, points }: Served, time: string): void {
  const ready = [...replicas.values()].filter(({ state, isLive }) => isLive && state === "ready").length;
  if (ready !== points.at(-1)?.ready) points.push({ time, ready });
}

export function noteReplica(
  { byTarget, casesByClaim }: Replicas,
  { type, data, recordedAt }: Recorded<RunEvent>,
): void {
  const time = new Date(recordedAt).toISOString();
  if (type === "CasesSettled") {
    for (const { claim, reply } of data.cases)
      if (claim && reply) casesByClaim.set(claim, (casesByClaim.get(claim) ?? 0) + 1);
  } else if (type === "ReplicaChanged") {
    const { term: _, ...replica } = data;
    const served: Served = byTarget.get(data.target) ?? { replicas: new Map(), points: [] };
    byTarget.set(data.target, served);
    served.replicas.set(data.task, { ...replica, since: time, isLive: LIVE_STATES.includes(data.state) });
    countReady(served, time);
  } else if (type === "RunStarted" || type === "RunEnded") {
    for (const served of byTarget.values()) {
      for (const [task, replica] of served.replicas) served.replicas.set(task, { ...replica, isLive: false });
      countReady(served, time);
    }
  }
}

export const replicaHistoriesOf = ({ byTarget, casesByClaim }: Replicas, isGoing: boolean): ReplicaHistory[] =>
  [...byTarget].map(([target, { replicas, points }]) => ({
    target,
    replicas: [...replicas.values()].map((each) => ({
      ...each,
      cases: LIVE_STATES.includes(each.state)
        ? Math.max(each.cases, casesByClaim.get(each.claim ?? "") ?? 0)
        : each.cases,
      isLive: each.isLive && isGoing,
    })),
    points: [...points],
  }));
