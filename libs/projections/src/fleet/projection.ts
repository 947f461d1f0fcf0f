import { claimOn, hostAggregate, islandAggregate, jobAggregate } from "@tenure/claims";
import { type Accepted, idOf, isAcceptedBy, type Position, type Projection, type Row } from "@tenure/contracts";
import { policyAggregate, revealedSince } from "@tenure/policy";
import { taskAggregate } from "@tenure/workflow";
import { TASK_TABLES, taskRows } from "../tasks/lists.ts";

/** A row of the table `claims`, by claim id. */
export interface ClaimRow {
  readonly island: string;
  /** Where it was reserved. */
  readonly position: Position;
}

export const TABLES = {
  ...TASK_TABLES,
  claims: "claims",
  /** By task id. Only the row's position matters, which is where a claim of that task last ended. */
  claimEnds: "claim-ends",
  /** By `CLAIM/POSITION` of an event that reveals an earlier stranding, from when at the earliest. */
  revelations: "revelations",
} as const;

/** What has ended leaves memory, and is found again through these rows. */
function rows(append: Accepted): Row[] {
  const id = idOf(append.stream);
  if (isAcceptedBy(islandAggregate, append)) {
    const revelations = append.events.flatMap((event) => {
      const since = revealedSince(event);
      const key = "claim" in event.data && `${event.data.claim}/${event.position}`;
      return key && since !== undefined ? { table: TABLES.revelations, key, value: since } : [];
    });
    // A reset drops claims whose jobs may still run.
    const endings = (append.events.some(({ type }) => type === "IslandReset") ? [] : append.before.claims)
      .filter((claim) => !claimOn(append.after, claim.claim))
      .flatMap(({ claim, position, task }) => [
        { table: TABLES.claims, key: claim, value: { island: id, position } },
        ...(task === undefined ? [] : [{ table: TABLES.claimEnds, key: task, value: null }]),
      ]);
    return [...revelations, ...endings];
  }
  return isAcceptedBy(taskAggregate, append) && append.after ? taskRows(id, append.after) : [];
}

/** Everything that claims depend on. It leaves out runs, so that it never wades through case outcomes. */
export const fleetProjection: Projection = {
  name: "fleet",
  version: 5,
  aggregates: [hostAggregate, islandAggregate, taskAggregate, jobAggregate, policyAggregate],
  guarded: [islandAggregate],
  snapshotEvery: 256,
  rows,
};
