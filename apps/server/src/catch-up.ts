import { ignoreExpected, type Position } from "@tenure/contracts";
import type { ProjectionName } from "@tenure/queries";
import { foldAhead, liveRuns } from "@tenure/queries";
import type { Reader } from "./reader.ts";
import type { Served } from "./route.ts";

/** Brings a projection to the end of the log, saves its snapshots, and says where that is. */
export type CatchUp = () => Promise<Position>;

const FOLD_AHEAD_EVERY_MS = 60_000;

/** It folds ahead too, or else a visitor would wait for all that has happened since the last one left. */
function fleetPursuer(): (context: Served) => Promise<Position> {
  let dueAt = 0;
  return async (context) => {
    const { state, clock } = context;
    const { position } = state;
    state.save();
    if (clock.elapsed() >= dueAt) {
      // A restart does not wait for the recent past. Whoever asks meets any failure again, and is told of it.
      await foldAhead(context, { withRecent: dueAt > 0 }).catch(ignoreExpected);
      dueAt = clock.elapsed() + FOLD_AHEAD_EVERY_MS;
    }
    return position;
  };
}

async function pursueRuns(context: Served): Promise<Position> {
  const { position } = context.state;
  await liveRuns(context);
  return position;
}

export function catchUpFor({ tail }: Served, reader: Reader, name: ProjectionName): CatchUp {
  if (name === "log") return () => tail.catchUp();
  const pursue = name === "fleet" ? fleetPursuer() : pursueRuns;
  return () => reader.read(pursue);
}
