import type { EventStore } from "@tenure/log";
import * as E from "fp-ts/lib/Either.js";

/** `lost-ack` stores the append and says unknown; `lost` only says so; `down` refuses to try. */
export type AppendFault = "lost-ack" | "lost" | "down" | undefined;

/** A real store whose appends go wrong as `faultFor` says, given their event types. */
export function faultyStore(store: EventStore, faultFor: (types: string[]) => AppendFault): EventStore {
  return {
    ...store,
    append: (stream, expected, records) => async () => {
      const fault = faultFor(records.map((record) => record.type));
      if (fault === "down") return E.left({ kind: "unavailable", message: "The store is down." });
      if (fault === undefined) return store.append(stream, expected, records)();
      if (fault === "lost-ack") await store.append(stream, expected, records)();
      return E.right({ kind: "unknown", cause: "The store did not answer." });
    },
  };
}
