import { TenureError } from "@tenure/contracts";
import { type HistoryEntry, parseMoment } from "@tenure/projections";
import type { ReadContext } from "@tenure/queries";
import { followHistory } from "@tenure/queries";

export interface FollowOptions {
  /** The position of the last event that was dealt with. By default it starts at the log's first event. */
  readonly after?: string;
  /** Only the streams whose names start with this, such as `island-`. */
  readonly stream?: string;
  /** Ends at this log position, ISO time or age, in place of waiting for more. */
  readonly at?: string;
  readonly signal?: AbortSignal;
}

/** `tenure serve --projection` hosts the same value, as a module's default export. */
export interface Projection<State> {
  /** For the server: its name there, which is by default the file's. */
  readonly name?: string;
  /** For the server, which needs it: snapshots of another version are not used. */
  readonly version?: number | string;
  /** As the option of that name. */
  readonly stream?: string;
  readonly initial: State;
  evolve(state: State, event: HistoryEntry): State;
  /** For the server: what it answers in place of the whole state. */
  answer?(state: State): unknown;
}

/** Without `at`, both wait for more at the end of the log, outlast an outage, and end with the signal or the store's closing. */
export interface Following {
  /** Each verified event, once and in order. */
  follow(options?: FollowOptions): AsyncIterable<HistoryEntry>;
  /** The state after each event. Saved together, `state` and `position` are the `initial` and `after` to go on from. */
  project<State>(
    projection: Projection<State>,
    options?: FollowOptions,
  ): AsyncIterable<{ readonly state: State; readonly position: string }>;
}

export function followingOn(context: ReadContext): Following {
  async function* follow({ after = "0", stream, at, signal }: FollowOptions = {}): AsyncGenerator<HistoryEntry> {
    if (!/^\d+$/.test(after))
      throw new TenureError("input", `"${after}" is not a position. Give an event's \`position\`.`);
    const ended = AbortSignal.any([context.log.closed, ...(signal ? [signal] : [])]);
    const until = at === undefined ? undefined : parseMoment(String(at), context.clock.now());
    yield* followHistory(context, { after: Number(after), stream, at: until }, ended);
  }
  return {
    follow,
    async *project(projection, options) {
      const { initial, version, stream } = projection;
      // One that is written for the server may change its state in place.
      let state = version === undefined ? initial : structuredClone(initial);
      for await (const event of follow({ stream, ...options })) {
        state = projection.evolve(state, event);
        yield { state, position: event.position };
      }
    },
  };
}
