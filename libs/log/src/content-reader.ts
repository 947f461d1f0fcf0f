import type { Citation, StoredRecord } from "@tenure/contracts";
import { type Content, checkContent, citationIn, contentStream, MARKER_TYPE, parseContent } from "./content.ts";
import { type EventStore, orThrow, type StreamPage } from "./store.ts";

const BYTES_AT_ONCE = 4 * 1024 * 1024;
const PAGE_RECORDS = 256;

/** Shortens a page so that the content which it cites fits in memory. */
export function shortened<Page extends StreamPage>(page: Page): Page {
  const records = withinContentLimit(page.records);
  return records.length < page.records.length
    ? { ...page, records, end: false, through: records.at(-1)?.position }
    : page;
}

/** The first few records, whose content fits in memory together. It is never none of some. */
export function withinContentLimit(
  records: readonly StoredRecord[],
  mostBytes = BYTES_AT_ONCE,
): readonly StoredRecord[] {
  let bytes = 0;
  const last = records.findIndex((record) => {
    bytes += citationIn(record)?.size ?? 0;
    return bytes >= mostBytes;
  });
  return last < 0 ? records : records.slice(0, last + 1);
}

/** The records of a content stream from one revision up to just before another, as far as the store has them. */
export async function* contentBetween(
  store: EventStore,
  task: string,
  from: number,
  to: number,
): AsyncGenerator<StoredRecord> {
  for (let next = from; next < to; ) {
    const query = { direction: "forwards", from: next, limit: Math.min(to - next, PAGE_RECORDS) } as const;
    const { records, end } = await orThrow(store.readStream(contentStream(task), query));
    yield* records;
    next = end ? to : (records.at(-1)?.revision ?? to) + 1;
  }
}

/** Citations of one task's adjacent records, which one read serves. */
interface Stretch {
  readonly task: string;
  readonly from: number;
  to: number;
  readonly cited: [StoredRecord, Citation][];
}

/** The one way to content. It reads by stream only, since a server's `$all` serves erased text until a scavenge. */
export class ContentReader {
  /** By hash, what this process is writing, and so need not read back. */
  readonly writing = new Map<string, string>();

  constructor(
    private readonly store: EventStore,
    /** Whether a signed erasure of the task is known. Its content may not have left the store yet. */
    readonly isErased: (task: string) => boolean = () => false,
  ) {}

  /** The content of those records that cite some. */
  async read(records: readonly StoredRecord[]): Promise<ReadonlyMap<StoredRecord, Content>> {
    const found = new Map<StoredRecord, Content>();
    const stretches: Stretch[] = [];
    const latest = new Map<string, Stretch>();
    for (const record of records) {
      const citation = citationIn(record);
      if (!citation) continue;
      const { task, revision, count, sha256 } = citation;
      const own = this.writing.get(sha256);
      if (own !== undefined) {
        found.set(record, parseContent(own));
        continue;
      }
      let stretch = latest.get(task);
      if (stretch?.to !== revision) {
        stretch = { task, from: revision, to: revision, cited: [] };
        latest.set(task, stretch);
        stretches.push(stretch);
      }
      stretch.to += count;
      stretch.cited.push([record, citation]);
    }
    await Promise.all(stretches.map((stretch) => this.readStretch(stretch, found)));
    return found;
  }

  private async readStretch({ task, from, to, cited }: Stretch, found: Map<StoredRecord, Content>): Promise<void> {
    const texts = new Map<number, string>();
    let isErased = this.isErased(task);
    for await (const { revision, type, text } of isErased ? [] : contentBetween(this.store, task, from, to)) {
      if (type === MARKER_TYPE) isErased = true;
      else texts.set(revision, text);
    }
    for (const [record, citation] of cited) {
      const content = checkContent(citation, (revision) => texts.get(revision));
      found.set(record, isErased && content.status === "missing" ? { status: "erased" } : content);
    }
  }
}
