import { type Author, idOf, isAcceptedBy, type Moment, streamProjection } from "@tenure/contracts";
import type { OutputFiles } from "@tenure/host";
import type { View } from "@tenure/log";
import { outputLabel } from "@tenure/policy";
import { mayBeFrom, type OutputSource, outputAggregate, type Task } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";

/** A fold sees one stream, so it is the reader who leaves out what a stranger wrote there. */
const speaksFor = (task: Task | undefined, author: Author): boolean =>
  author.role !== "user" || author.key === task?.submitter.key;

const UNREADABLE = "[tenure: output left out, because it was not sealed for this key]\n";

export interface Piece extends OutputSource {
  readonly bytes: Uint8Array;
  /** How many bytes before it were passed over. */
  readonly skipped: number;
}

/** What has reached `output-<task>` since `view` was last read. */
export async function* newsIn(
  { secrets }: ReadContext,
  view: View,
  task: Task | undefined,
  at?: Moment,
): AsyncGenerator<Piece> {
  let previous: string | undefined;
  for await (const check of view.advance(at)) {
    if (!isAcceptedBy(outputAggregate, check)) continue;
    for (const { author, data, stream } of check.events) {
      if (!speaksFor(task, author)) continue;
      const text = data.sealed ? (secrets?.open(data.sealed, outputLabel(idOf(stream))) ?? UNREADABLE) : data.text;
      if (text !== UNREADABLE || text !== previous) {
        yield { term: data.term, attempt: data.attempt, bytes: Buffer.from(text), skipped: 0 };
      }
      previous = text;
    }
  }
}

export interface OutputScope {
  readonly files?: OutputFiles | undefined;
  /** Where the log's part of the output stops. */
  readonly at?: Moment | undefined;
  /** Only this attempt's. */
  readonly source?: OutputSource | undefined;
  /** Of an attempt in a file, only so many of the last bytes are read at once. */
  readonly window?: number | undefined;
}

/** Reads a task's output: from this user's files where they have it, since those are whole, and otherwise from the log. */
export class OutputReader {
  private readonly view: View;
  /** By `TERM/START` of each part of a file. */
  private readonly offsets = new Map<string, number>();
  private readonly termsInFiles = new Set<number>();

  constructor(
    private readonly context: ReadContext,
    private readonly id: string,
    private readonly scope: OutputScope,
  ) {
    this.view = context.log.replay(streamProjection(outputAggregate, id));
  }

  /** What is new since the last call. */
  async *news(task: Task): AsyncGenerator<Piece> {
    const terms = Array.from({ length: task.term }, (_, index) => index + 1);
    if (!terms.every((term) => this.isInFile(term))) {
      for await (const piece of newsIn(this.context, this.view, task, this.scope.at)) {
        if (this.isInFile(piece.term) || !this.wants(piece)) continue;
        for (const term of terms) if (term < piece.term && this.isInFile(term)) yield* this.fromFile(term);
        yield piece;
      }
    }
    for (const term of terms) yield* this.fromFile(term);
  }

  private wants(output: OutputSource): boolean {
    return !this.scope.source || mayBeFrom(this.scope.source, output);
  }

  private isInFile(term: number): boolean {
    if (!this.termsInFiles.has(term) && this.scope.files?.has(this.id, term)) this.termsInFiles.add(term);
    return this.termsInFiles.has(term);
  }

  private *fromFile(term: number): Generator<Piece> {
    const { files, window = Number.POSITIVE_INFINITY } = this.scope;
    for (const { attempt, start, end } of files?.partsOf(this.id, term) ?? []) {
      const key = `${term}/${start}`;
      while (this.wants({ term, attempt })) {
        const unread = this.offsets.get(key) ?? start;
        const offset = Math.max(unread, end - window);
        const bytes = offset < end ? files?.read(this.id, term, offset, end) : undefined;
        if (!bytes?.length) break;
        this.offsets.set(key, offset + bytes.length);
        yield { term, attempt, bytes, skipped: offset - unread };
      }
    }
  }
}
