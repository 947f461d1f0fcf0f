import { ignoreExpected, type Position } from "@tenure/contracts";
import type { ProjectionName } from "@tenure/queries";
import { keepLedger, liveRuns } from "@tenure/queries";
import type { Reader } from "./reader.ts";
import type { Served } from "./route.ts";

/** Brings a projection to the end of the log, saves its snapshots, and says where that is. */
export type CatchUp = () => Promise<Position>;

const LEDGER_EVERY_MS = 300_000;

/** It keeps the ledger too, or else the first to ask about usage would wait for all the days since the last who did. */
function fleetPursuer(): (context: Served) => Promise<Position> {
  let ledgerDueAt = 0;
  return async (context) => {
    const { state, clock } = context;
    const { position } = state;
    state.save();
    if (clock.elapsed() >= ledgerDueAt) {
      // Whoever asks meets the same failure, and is told of it.
      await keepLedger(context).catch(ignoreExpected);
      ledgerDueAt = clock.elapsed() + LEDGER_EVERY_MS;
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
