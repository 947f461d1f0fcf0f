import { type Moment, orThrow, TRUST_STREAM } from "@tenure/log";
import * as t from "io-ts";
import { type Context, fleetAt } from "../core/index.ts";
import { journalProjection } from "./journal.ts";

/** How far the log reaches. */
export const Head = t.type({
  position: t.string,
  time: t.string,
  /** When the store was founded, or null if it has not been. */
  began: t.union([t.string, t.null]),
});
export type Head = t.TypeOf<typeof Head>;

/** Gives the time of a position, or the position at a time. */
export async function head(context: Context, at?: Moment): Promise<Head> {
  const { log, clock } = context;
  const fleet = await fleetAt(context, at);
  const view = at ? await log.view(journalProjection, at) : fleet;
  const time = at && ("time" in at ? at.time : view.recordedAt);
  const [first] = (await orThrow(log.store.readStream(TRUST_STREAM, { direction: "forwards", limit: 1 }))).records;
  return {
    position: String(view.position),
    time: new Date(time ?? clock.now()).toISOString(),
    began: first ? new Date(first.recordedAt).toISOString() : null,
  };
}
