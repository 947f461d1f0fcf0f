import { setImmediate as nextTurn } from "node:timers/promises";
import { Count, struct } from "@tenure/contracts";
import { NEW_SCREEN, Tail } from "@tenure/host";
import type { LogReader } from "@tenure/log";
import type { FoundTask } from "@tenure/projections";
import type { Task } from "@tenure/workflow";
import * as t from "io-ts";
import type { ReadContext } from "../context.ts";
import { knownSecrets } from "../secrets.ts";
import { OutputReader, type OutputScope, type Piece } from "./output-reader.ts";
import { Screen, screenOf } from "./output-screen.ts";

const [KIB, MIB] = [1024, 1024 * 1024];

export const OutputTail = struct(
  { ...Screen.props, omittedBytes: Count },
  /** `mayHoldOthers`: one attempt was asked for, and an earlier release kept them together. */
  { erased: t.boolean, mayHoldOthers: t.boolean },
);
export type OutputTail = t.TypeOf<typeof OutputTail>;

/** `windows`: how far back a file is read. The next is tried while what was read is mostly redraws. */
const SIZES = {
  page: { bytes: 256 * KIB, lines: 5000, windows: [MIB, 8 * MIB, 64 * MIB] },
  glimpse: { bytes: 4 * KIB, lines: 12, windows: [64 * KIB] },
} as const;

export interface TailScope extends Omit<OutputScope, "window"> {
  readonly size?: keyof typeof SIZES;
}

/** The end of one task's output. Each time, it reads only what is new. */
class FollowedTail {
  private readonly size: (typeof SIZES)[keyof typeof SIZES];
  private readonly reader: OutputReader;
  private readonly tail: Tail;
  private readonly decoder = new TextDecoder();
  private last: Piece | undefined;
  private shown: OutputTail = { text: "", styles: [], omittedBytes: 0 };
  private hasSkipped = false;
  private isShort = false;

  constructor(
    private readonly context: ReadContext,
    private readonly id: string,
    private readonly scope: TailScope,
    private readonly reach = 0,
  ) {
    this.size = SIZES[scope.size ?? "page"];
    this.reader = new OutputReader(context, id, { ...scope, window: this.size.windows[reach] });
    this.tail = new Tail(this.size.bytes, this.size.lines);
  }

  /** Gives the one to read next time, which may reach further back than this one. */
  async read(task: Task): Promise<readonly [OutputTail, FollowedTail]> {
    const shown = await this.advance(task);
    return this.isShort && this.reach + 1 < this.size.windows.length
      ? new FollowedTail(this.context, this.id, this.scope, this.reach + 1).read(task)
      : [shown, this];
  }

  private async advance(task: Task): Promise<OutputTail> {
    const before = this.last;
    for await (const piece of this.reader.news(task)) {
      this.take(piece);
      await nextTurn();
    }
    if (this.last === before) return this.shown;
    const { text, omittedBytes } = this.tail.read();
    const isFull = Buffer.byteLength(text) > this.size.bytes / 2 || text.split("\n").length > this.size.lines;
    this.isShort = this.hasSkipped && !isFull;
    const mayHoldOthers = this.scope.source !== undefined && this.last?.attempt === undefined;
    const screen = await screenOf(text, knownSecrets(this.context));
    this.shown = { ...screen, omittedBytes, ...(mayHoldOthers && { mayHoldOthers }) };
    return this.shown;
  }

  private take(piece: Piece): void {
    const text = this.decoder.decode(piece.bytes, { stream: true }).replaceAll(NEW_SCREEN, "");
    const isNew = this.last && (piece.term !== this.last.term || piece.attempt !== this.last.attempt);
    if (piece.skipped > 0) this.tail.addAfterGap(piece.skipped, text);
    else this.tail.add(isNew ? NEW_SCREEN + text : text);
    this.hasSkipped ||= piece.skipped > 0;
    this.last = piece;
  }
}

/** A page asks again every few seconds, for its own output and for that of 50 items. */
const MOST_FOLLOWED = 128;

/** The one that was last used comes last. Callers take turns, since each waits for the one before. */
type Followed = Map<string, Promise<FollowedTail | undefined>>;

const followedBy = new WeakMap<LogReader, Followed>();

/** The end of a task's output, as a terminal would show it. Time and memory are bounded, however long it is. */
export async function outputTail(context: ReadContext, { id, task }: FoundTask, scope: TailScope): Promise<OutputTail> {
  const { log } = context;
  const followed: Followed = followedBy.get(log) ?? new Map();
  followedBy.set(log, followed);
  for (const key of followed.keys()) {
    if (followed.size > MOST_FOLLOWED || log.erasures.has(key.split(" ")[0] ?? "")) followed.delete(key);
  }
  if (log.erasures.has(id)) return { text: "", styles: [], omittedBytes: 0, erased: true };

  const key = [id, task.deleted, JSON.stringify([scope.size, scope.source])].join(" ");
  const earlier = Promise.resolve(scope.at ? undefined : followed.get(key));
  const reading = earlier.then((tail = new FollowedTail(context, id, scope)) => tail.read(task));
  if (!scope.at) {
    followed.delete(key);
    followed.set(
      key,
      reading.then(([, next]) => next).catch(() => undefined),
    );
  }
  return (await reading)[0];
}
