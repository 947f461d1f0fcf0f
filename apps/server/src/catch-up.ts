import type { Position } from "@tenure/contracts";
import type { ProjectionName } from "@tenure/queries";
import { liveRuns } from "@tenure/queries";
import type { Reader } from "./reader.ts";
import type { Served } from "./route.ts";

/** Brings a projection to the end of the log, saves its snapshots, and says where that is. */
export type CatchUp = () => Promise<Position>;

async function pursueFleet({ state }: Served): Promise<Position> {
  state.save();
  return state.position;
}

async function pursueRuns(context: Served): Promise<Position> {
  const { position } = context.state;
  await liveRuns(context);
  return position;
}

export function catchUpFor({ tail }: Served, reader: Reader, name: ProjectionName): CatchUp {
  return { fleet: () => reader.read(pursueFleet), runs: () => reader.read(pursueRuns), log: () => tail.catchUp() }[
    name
  ];
}
