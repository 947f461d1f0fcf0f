import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";

export interface Proposed {
  readonly id: string;
  readonly type: string;
  readonly contentType: string;
  readonly data: Uint8Array;
  readonly metadata: Uint8Array;
}

export interface LoggedEvent extends Proposed {
  readonly stream: string;
  readonly revision: bigint;
  readonly position: number;
  readonly created: number;
}

export interface Write {
  readonly stream: string;
  /** -1 is "no stream". */
  readonly expected: number | "any";
  readonly events: readonly Proposed[];
}

export type Verdict =
  | { readonly kind: "new" }
  | { readonly kind: "repeat"; readonly last: LoggedEvent }
  | { readonly kind: "repeat without quorum" }
  | { readonly kind: "wrong revision"; readonly actual: number };

const TOMBSTONE_REVISION = 2n ** 63n - 1n;

export const sizeOf = ({ data, metadata, type }: Proposed): number => data.length + metadata.length + 2 * type.length;

export const jsonProposal = (type: string, data: unknown): Proposed => ({
  id: randomUUID(),
  type,
  contentType: "application/json",
  data: Buffer.from(JSON.stringify(data)),
  metadata: new Uint8Array(),
});

/** What a quorum has written. A node that is cut off sees it up to a `horizon`, a position. */
export class EventLog extends EventEmitter<{ committed: [] }> {
  readonly events: LoggedEvent[] = [];
  readonly #streams = new Map<string, LoggedEvent[]>();
  #nextPosition = 187;

  get head(): number {
    return this.events.at(-1)?.position ?? 0;
  }

  commit({ stream, events }: Pick<Write, "stream" | "events">): LoggedEvent {
    for (const event of events) this.#add(stream, event, BigInt(this.written(stream).length));
    this.emit("committed");
    return this.events.at(-1) as LoggedEvent;
  }

  hardDelete(stream: string): void {
    this.#add(stream, jsonProposal("$streamDeleted", {}), TOMBSTONE_REVISION);
    this.emit("committed");
  }

  isDeleted(stream: string): boolean {
    return this.#streams.get(stream)?.at(-1)?.revision === TOMBSTONE_REVISION;
  }

  #add(stream: string, proposed: Proposed, revision: bigint): void {
    const event = { ...proposed, stream, revision, position: this.#nextPosition, created: Date.now() };
    this.#nextPosition += sizeOf(proposed) + stream.length + 94;
    this.events.push(event);
    if (!this.#streams.has(stream)) this.#streams.set(stream, []);
    this.#streams.get(stream)?.push(event);
  }

  written(stream: string, horizon = Infinity): readonly LoggedEvent[] {
    const events = this.#streams.get(stream) ?? [];
    return horizon === Infinity ? events : events.filter(({ position }) => position <= horizon);
  }

  /** What a read of the stream gives. `$all` keeps the events that `$maxCount` hides. */
  readable(stream: string, horizon: number): readonly LoggedEvent[] {
    const metadata = this.written(`$$${stream}`, horizon).at(-1);
    const maxCount = metadata && JSON.parse(Buffer.from(metadata.data).toString()).$maxCount;
    const events = this.written(stream, horizon);
    return maxCount ? events.slice(-maxCount) : events;
  }

  /** The index of the first event at or after `position`. */
  indexAt(position: number): number {
    return this.events.findLastIndex((event) => event.position < position) + 1;
  }

  /** Compares ids only, and counts the node's writes that have no quorum yet. */
  judge({ stream, expected, events }: Write, horizon: number, unreplicated: readonly Write[]): Verdict {
    const written = this.written(stream, horizon);
    const tail = unreplicated.filter((write) => write.stream === stream).flatMap((write) => write.events);
    const actual = written.length + tail.length - 1;
    if (expected === "any" || expected === actual) return { kind: "new" };
    const idAt = (revision: number) => (written[revision] ?? tail[revision - written.length])?.id;
    if (!events.every(({ id }, index) => id === idAt(expected + 1 + index))) return { kind: "wrong revision", actual };
    const last = written[expected + events.length];
    return last ? { kind: "repeat", last } : { kind: "repeat without quorum" };
  }
}
