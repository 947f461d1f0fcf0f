import type { Position, StoredRecord } from "@tenure/contracts";
import type { LogPage, PageQuery } from "@tenure/log";

const MOST_RECORDS = 64;
const MOST_CHARACTERS = 256 * 1024;

/**
 * The end of the log, as far back as this process wrote all of it. Each commit held the write lock and saw where the
 * log ended, so nothing else lies among these records, and reading them back needs no query.
 */
export class OwnRecords {
  private after: Position = 0;
  private records: StoredRecord[] = [];
  private characters = 0;

  /** Takes a commit that found the log ending at `after`. */
  add(after: Position, records: readonly StoredRecord[]): void {
    if (after !== this.through) this.restartAt(after);
    this.records.push(...records);
    for (const { text } of records) this.characters += text.length;
    while (this.records.length > MOST_RECORDS || this.characters > MOST_CHARACTERS) {
      const { position, text } = this.records.shift() as StoredRecord;
      this.after = position;
      this.characters -= text.length;
    }
  }

  restartAt(position: Position): void {
    [this.after, this.records, this.characters] = [position, [], 0];
  }

  /** The page up to `head`, if these records are all that lies between. */
  pageTo(head: Position, { after, prefixes, limit }: PageQuery): LogPage | undefined {
    if (after < this.after || after > head || head !== this.through) return undefined;
    const records = this.records.filter(
      ({ position, stream }) => position > after && (prefixes?.some((prefix) => stream.startsWith(prefix)) ?? true),
    );
    return records.length <= limit ? { records, end: true, through: head } : undefined;
  }

  private get through(): Position {
    return this.records.at(-1)?.position ?? this.after;
  }
}
