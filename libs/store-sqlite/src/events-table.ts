import type { NewRecord, StoredRecord } from "@tenure/contracts";
import { categoryOf, type Position } from "@tenure/contracts";
import type { AppendResult, LogPage, LogQuery, StreamPage, StreamQuery } from "@tenure/log";
import type { Connection } from "./connection.ts";

/** A larger page outlives the young heap while it is folded, and its garbage then piles up in the old one. */
const PAGE_BYTES = 512 * 1024;
const COLUMNS = "position, stream, revision, id, type, recorded_at AS recordedAt, signature, text";

const MISFILED = `SELECT position FROM events
  WHERE position > ? AND position <= ? AND category != substr(stream, 1, instr(stream || '-', '-') - 1)`;

type EventRow = Omit<StoredRecord, "text"> & { readonly text: Uint8Array };

function pageOf(rows: Iterable<EventRow>, limit: number): StreamPage {
  const records: StoredRecord[] = [];
  let bytes = 0;
  for (const row of rows) {
    if (records.length === limit || bytes >= PAGE_BYTES) return { records, end: false };
    records.push({ ...row, text: Buffer.from(row.text.buffer, row.text.byteOffset, row.text.length).toString() });
    bytes += row.text.length;
  }
  return { records, end: true };
}

/** SQL for the positions after ?1 in streams with one of the prefixes, in order, and its further arguments. */
function matching(prefixes: readonly string[] | undefined): { sql: string; args: string[] } {
  if (!prefixes) return { sql: "SELECT position FROM events WHERE position > ?1 ORDER BY 1", args: [] };
  const selects = prefixes.map((prefix, index) => {
    const [name, category] = [`?${2 * index + 2}`, `?${2 * index + 3}`];
    // A prefix with no dash names no whole category, and is found by stream name instead.
    const test = prefix.includes("-")
      ? `category = ${category} AND position > ?1 AND +stream >= ${name} AND +stream < ${name} || x'ff'`
      : `stream >= ${name} AND stream < ${category} || x'ff' AND +position > ?1`;
    return `SELECT position FROM events WHERE ${test}`;
  });
  return {
    sql: `${selects.join(" UNION ") || "SELECT ?1 WHERE false"} ORDER BY 1`,
    args: prefixes.flatMap((prefix) => [prefix, categoryOf(prefix)]),
  };
}

/** The SQL of the store. Every method is synchronous, and throws if the database is busy. */
export class EventsTable {
  constructor(private readonly db: Connection) {}

  /** Only inside a transaction. It adds the records that are new to `stored`. */
  append(stream: string, expected: number, records: readonly NewRecord[], stored: StoredRecord[]): AppendResult {
    const { last } = this.db.sql("SELECT coalesce(max(revision), -1) AS last FROM events WHERE stream = ?").get(stream);
    if (last !== expected) return this.repeated(stream, expected, records);
    const insert = this.db.sql("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)");
    const [category, now] = [categoryOf(stream), Date.now()];
    let position = 0;
    for (const [index, { id, type, recordedAt = now, signature, text }] of records.entries()) {
      const revision = expected + 1 + index;
      const row = insert.run(category, stream, revision, id, type, recordedAt, signature, Buffer.from(text));
      position = Number(row.lastInsertRowid);
      stored.push({ position, stream, revision, id, type, recordedAt, signature, text });
    }
    return { kind: "appended", position };
  }

  /** Gives how many records it dropped, which is at most `limit`. The stream's last record always stays. */
  truncate(stream: string, before: number, limit: number): number {
    const last = "SELECT max(revision) FROM events WHERE stream = ?1";
    const oldest = `SELECT position FROM events WHERE stream = ?1 AND revision < min(?2, (${last})) ORDER BY revision LIMIT ?3`;
    const sql = `DELETE FROM events WHERE position IN (${oldest})`;
    return Number(this.db.sql(sql).run(stream, before, limit).changes);
  }

  readStream(stream: string, { direction, from, limit }: StreamQuery): StreamPage {
    const [range, start] =
      direction === "forwards"
        ? ["revision >= ? ORDER BY revision", from ?? 0]
        : ["revision <= ? ORDER BY revision DESC", from ?? Number.MAX_SAFE_INTEGER];
    return pageOf(
      this.db.sql(`SELECT ${COLUMNS} FROM events WHERE stream = ? AND ${range}`).iterate(stream, start),
      limit,
    );
  }

  /** `head` must be read first: whatever is committed in between is then given, or lies beyond `through`. */
  readAll({ after, prefixes, limit }: LogQuery & { readonly limit: number }, head: Position): LogPage {
    if (head <= after) return { records: [], end: true, through: after };
    const { sql, args } = matching(prefixes);
    const query = `SELECT ${COLUMNS} FROM events WHERE position IN (${sql} LIMIT ?) ORDER BY position`;
    const page = pageOf(this.db.sql(query).iterate(after, ...args, limit + 1), limit);
    const last = page.records.at(-1)?.position ?? after;
    const records = prefixes ? page.records : this.markHidden(page.records, after, last);
    return { ...page, records, through: page.end ? Math.max(head, last) : last };
  }

  hasBeyond({ after, prefixes }: LogQuery): boolean {
    const { sql, args } = matching(prefixes);
    return this.db.sql(`${sql} LIMIT 1`).get(after, ...args) !== undefined;
  }

  count(stream: string, through: number): number {
    return this.db.sql("SELECT count(*) AS count FROM events WHERE stream = ? AND revision <= ?").get(stream, through)
      .count;
  }

  /** No signature covers the column `category`, and yet it decides which readers see a record. */
  private markHidden(records: readonly StoredRecord[], after: Position, last: Position): StoredRecord[] {
    const misfiled: { position: Position }[] = this.db.sql(MISFILED).all(after, last);
    const hidden = new Set(misfiled.map(({ position }) => position));
    return records.map((record) => (hidden.has(record.position) ? { ...record, isHidden: true } : record));
  }

  private repeated(stream: string, expected: number, records: readonly NewRecord[]): AppendResult {
    const stored: { id: string; position: Position }[] = this.db
      .sql("SELECT id, position FROM events WHERE stream = ? AND revision > ? ORDER BY revision LIMIT ?")
      .all(stream, expected, records.length);
    const last = stored.at(-1);
    const isRepeat = last && records.every((record, index) => record.id === stored[index]?.id);
    return isRepeat ? { kind: "appended", position: last.position } : { kind: "conflict" };
  }
}
