import type { Projection } from "@tenure/contracts";
import type { View } from "@tenure/log";
import { fleetProjection, journalProjection, LISTS, runProjection, tasksOn } from "@tenure/projections";
import * as t from "io-ts";
import type { ReadContext } from "../context.ts";

interface NamedProjection {
  /** The queries that it answers. */
  readonly answers: string;
  /** What has snapshots of its own. */
  parts(fleet: View): Projection[];
}

/** What a server can keep up to date, by the names that users type. */
const PROJECTIONS = {
  fleet: { answers: "status, tasks, stranded, why, usage, the timeline", parts: () => [fleetProjection] },
  runs: {
    answers: "runs, their scores, cases and providers, comparisons",
    parts: (fleet) => Array.from(tasksOn(fleet, LISTS.runs()), ({ id }) => runProjection(id)),
  },
  log: { answers: "the event stream, the log's pages", parts: () => [journalProjection] },
} as const satisfies Record<string, NamedProjection>;

export type ProjectionName = keyof typeof PROJECTIONS;
export const PROJECTION_NAMES = Object.keys(PROJECTIONS) as ProjectionName[];

export const ProjectionStatus = t.type({
  name: t.string,
  answers: t.string,
  /** Of this user's latest snapshot, or null if there is none. */
  snapshot: t.union([t.string, t.null]),
  /** Whether the log holds records that the snapshot has yet to take in. */
  behind: t.boolean,
});
export type ProjectionStatus = t.TypeOf<typeof ProjectionStatus>;

export async function projectionStatus({ log, state }: ReadContext, name: ProjectionName): Promise<ProjectionStatus> {
  const { answers, parts } = PROJECTIONS[name];
  let [latest, behind] = [0, false];
  for (const part of parts(state)) {
    const { position } = await log.snapshot(part);
    latest = Math.max(latest, position);
    behind ||= await log.hasBeyond(part, position);
  }
  return { name, answers, snapshot: latest === 0 ? null : String(latest), behind };
}

/** Throws away a projection's snapshots and folds the log again, verifying every record. */
export async function rebuildProjection({ log }: ReadContext, name: ProjectionName): Promise<void> {
  for (const part of PROJECTIONS[name].parts(await log.view(fleetProjection))) {
    log.forget(part);
    (await log.view(part)).save();
  }
}
