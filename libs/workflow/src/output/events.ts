import { Count, content, type EventOf, Sealed, struct } from "@tenure/contracts";

import * as t from "io-ts";

/** The most that one key may write to one task's output stream, in bytes. */
export const MAX_OUTPUT_LENGTH = 4 * 1024 * 1024;

export const outputEvents = {
  /** `term` and `attempt` are an `OutputSource`. Only an earlier release puts the output in `text`. */
  OutputWritten: struct({ term: Count, text: content(t.string, "") }, { sealed: content(Sealed), attempt: t.string }),
};
export type OutputEvent = EventOf<typeof outputEvents>;
