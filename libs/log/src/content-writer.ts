import {
  type AnyAggregate,
  type Citation,
  type Clock,
  type ContentFields,
  type DomainEvent,
  type NewRecord,
  splitContent,
} from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { citationFor, contentRecords, contentStream, contentText, MARKER_TYPE } from "./content.ts";
import type { ContentReader } from "./content-reader.ts";
import { KeyedMutex } from "./keyed-mutex.ts";
import {
  type EventStore,
  MAX_APPEND_BYTES,
  NO_STREAM,
  orThrow,
  recordBytes,
  StoreError,
  type Truncation,
} from "./store.ts";

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;
const MOST_TIPS = 1024;
const MOST_AHEAD = 256;

/** An event as it will be signed, and the content that was taken out of it. */
export interface Split {
  readonly event: DomainEvent;
  readonly content?: { readonly task: string; readonly fields: ContentFields };
}

export function splitEvent(aggregate: AnyAggregate, id: string, state: unknown, event: DomainEvent): Split {
  const task = aggregate.content?.taskOf(id, event, state);
  const codec = aggregate.events[event.type];
  if (task === undefined || !codec) return { event };
  const { remains, fields } = splitContent(codec, event.data);
  return fields ? { event: { ...event, data: remains }, content: { task, fields } } : { event };
}

/** For how long to keep trying a store that does not answer. */
interface Deadline {
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

/** What one command has stored, by task and text. A second try after a conflict cites it again. */
type StoredContent = Map<string, Citation>;

export interface CommandContent {
  /** Stores the content, and gives the events with their citations. That of an erased task is dropped. */
  cite(splits: readonly Split[], deadline: Deadline): Promise<DomainEvent[]>;
  /** Call it once the command is over. */
  release(): void;
}

/** Packs records into as few appends as hold them. */
function inAppends(records: readonly NewRecord[]): NewRecord[][] {
  if (records.length === 1) return [[...records]];
  const appends: NewRecord[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const record of records) {
    const size = recordBytes(record);
    if (bytes + size > MAX_APPEND_BYTES) {
      appends.push([]);
      bytes = 0;
    }
    appends.at(-1)?.push(record);
    bytes += size;
  }
  return appends;
}

/** Stores content before the events that cite it. What no event comes to cite is erased with its task. */
export class ContentWriter {
  private readonly turns = new KeyedMutex();
  /** The last revision of each content stream, as last seen. */
  private readonly tips = new Map<string, number>();
  /** Stored for commands that are still to come. The first that needs a piece takes it. */
  private readonly ahead: StoredContent = new Map();

  constructor(
    private readonly store: EventStore,
    private readonly reader: ContentReader,
    private readonly effects: { readonly clock: Clock; newId(): string },
  ) {}

  forCommand(): CommandContent {
    const stored: StoredContent = new Map();
    return {
      cite: (splits, deadline) => this.cite(splits, stored, deadline),
      release: () => {
        for (const { sha256 } of stored.values()) this.reader.writing.delete(sha256);
      },
    };
  }

  async storeAhead(splits: readonly Split[], deadline: Deadline): Promise<void> {
    const stored: StoredContent = new Map();
    await this.cite(splits, stored, deadline);
    for (const [key, citation] of stored) this.ahead.set(key, citation);
    for (const [oldest, { sha256 }] of this.ahead) {
      if (this.ahead.size <= MOST_AHEAD) break;
      this.ahead.delete(oldest);
      this.reader.writing.delete(sha256);
    }
  }

  private async cite(splits: readonly Split[], stored: StoredContent, deadline: Deadline): Promise<DomainEvent[]> {
    const keys = splits.map(({ content }) => content && `${content.task} ${JSON.stringify(content.fields)}`);
    for (const key of keys.flatMap((each) => each ?? [])) {
      const citation = this.ahead.get(key);
      if (citation && !this.reader.isErased(citation.task)) stored.set(key, citation);
      this.ahead.delete(key);
    }
    for (const task of new Set(splits.flatMap(({ content }) => content?.task ?? []))) {
      const news = keys.filter((key): key is string => key?.startsWith(`${task} `) === true && !stored.has(key));
      if (news.length === 0 || this.reader.isErased(task)) continue;
      await this.turns.take(task, () => this.write(task, [...new Set(news)], stored, deadline));
    }
    return splits.map(({ event }, index) => {
      const cites = stored.get(keys[index] ?? "");
      return cites ? { ...event, data: { ...(event.data as object), cites } } : event;
    });
  }

  /** Removes a task's content from the store. With `again`, also where the store shows none. */
  remove(task: string, deadline: Deadline, again: boolean): Promise<Truncation | undefined> {
    const stream = contentStream(task);
    return this.turns.take(task, async () => {
      for (;;) {
        const query = { direction: "backwards", limit: 2 } as const;
        const [last, earlier] = (await orThrow(this.store.readStream(stream, query))).records;
        if (!last) return undefined;
        if (last.type === MARKER_TYPE) {
          return earlier || again ? orThrow(this.store.truncate(stream, last.revision)) : undefined;
        }
        const marker = { id: this.effects.newId(), type: MARKER_TYPE, text: "{}", signature: "" };
        await this.send(stream, last.revision, [marker], deadline);
      }
    });
  }

  private async write(task: string, keys: readonly string[], stored: StoredContent, deadline: Deadline): Promise<void> {
    const { newId } = this.effects;
    const pieces = keys.map((key) => {
      const text = contentText(newId(), key.slice(task.length + 1));
      return { key, text, records: contentRecords(text, newId) };
    });
    const all = pieces.flatMap(({ records }) => records);
    let revision = await this.appendAll(contentStream(task), all, deadline);
    for (const { key, text, records } of pieces) {
      const citation = citationFor(task, revision, records.length, text);
      stored.set(key, citation);
      this.reader.writing.set(citation.sha256, text);
      revision += records.length;
    }
  }

  /** Gives the revision of the first record. The records must be adjacent, so a conflict starts them all again. */
  private async appendAll(stream: string, records: readonly NewRecord[], deadline: Deadline): Promise<number> {
    const first = (this.tips.get(stream) ?? NO_STREAM) + 1;
    let next = first;
    for (const some of inAppends(records)) {
      if (!(await this.send(stream, next - 1, some, deadline))) {
        const page = await orThrow(this.store.readStream(stream, { direction: "backwards", limit: 1 }));
        this.tips.set(stream, page.records[0]?.revision ?? NO_STREAM);
        const renamed = records.map((record) => ({ ...record, id: this.effects.newId() }));
        return this.appendAll(stream, renamed, deadline);
      }
      next += some.length;
    }
    if (this.tips.size >= MOST_TIPS) this.tips.clear();
    this.tips.set(stream, next - 1);
    return first;
  }

  /** Gives `false` after a conflict. It throws once time is up, since uncited content counts for nothing. */
  private async send(stream: string, expected: number, records: NewRecord[], deadline: Deadline): Promise<boolean> {
    const { clock } = this.effects;
    const end = clock.elapsed() + deadline.timeoutMs;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      const sent = await this.store.append(stream, expected, records)();
      if (E.isRight(sent) && sent.right.kind !== "unknown") return sent.right.kind === "appended";
      const cause = E.isRight(sent) && sent.right.kind === "unknown" ? sent.right.cause : "";
      const failure = E.isLeft(sent) ? sent.left : ({ kind: "unavailable", message: cause } as const);
      if (failure.kind !== "unavailable" || deadline.signal.aborted || clock.elapsed() >= end) {
        throw new StoreError(failure);
      }
      await clock.sleep(pauseMs, deadline.signal);
    }
  }
}
