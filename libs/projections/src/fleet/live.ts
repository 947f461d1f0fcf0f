import type { PlacedClaim } from "@tenure/claims";
import { type Claim, type Fleet, hostAggregate, islandAggregate, userOfClaim, withHole } from "@tenure/claims";
import { type ReadModel, streamName, type Waiter } from "@tenure/contracts";
import { NO_POLICY, POLICY_ID, type Policy, policyAggregate, Rules } from "@tenure/policy";
import type { Trust } from "@tenure/trust";

import { type Task, taskAggregate, waitersAmong } from "@tenure/workflow";

export function fleetOf(view: ReadModel): Fleet {
  const islands = new Map(view.live(islandAggregate));
  for (const [id, island] of view.holes.length > 0 ? islands : []) {
    if (view.holes.some(({ stream }) => stream === streamName(islandAggregate, id))) islands.set(id, withHole(island));
  }
  return { hosts: view.live(hostAggregate), islands };
}

export const liveClaims = (view: ReadModel): PlacedClaim[] =>
  [...view.live(islandAggregate)].flatMap(([island, { inventory, claims }]) =>
    claims.map((claim) => ({ island, host: inventory?.host, claim })),
  );

export const userIn =
  (view: ReadModel) =>
  (claim: Claim): string =>
    userOfClaim(claim, view.peek(taskAggregate, claim.task ?? ""));

export const liveTasks = (view: ReadModel): [id: string, task: Task][] =>
  [...view.live(taskAggregate)].filter((entry): entry is [string, Task] => entry[1] !== undefined);

export const waitersOf = (view: ReadModel): Waiter[] =>
  waitersAmong(
    liveTasks(view),
    liveClaims(view).map(({ claim }) => claim),
  );

export const policyOf = (view: ReadModel): Policy => view.peek(policyAggregate, POLICY_ID) ?? NO_POLICY;

export const rulesOf = (view: ReadModel, trust: Trust): Rules => new Rules(policyOf(view), trust);
