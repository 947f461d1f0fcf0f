import { hash } from "node:crypto";
import { rmSync } from "node:fs";
import type { PlacedRow } from "@tenure/contracts";
import { type Position, TenureError } from "@tenure/contracts";
import type { SnapshotCache } from "@tenure/log";
import { CONTENT_TABLES, eraseCached, isErased, noteHolder, rowToSave } from "./cached-content.ts";
import { Connection, faultOf } from "./connection.ts";
import { createFile } from "./schema.ts";

/** Saving is optional, so it never waits long for another process. */
const BUSY_TIMEOUT_MS = 100;

const TABLES = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  CREATE TABLE IF NOT EXISTS snapshots (
    name TEXT, position INTEGER, recorded_at INTEGER, milestone INTEGER, digest TEXT, bytes BLOB,
    UNIQUE (name, position)
  );
  CREATE INDEX IF NOT EXISTS snapshots_by_time ON snapshots (name, recorded_at, position);
  CREATE INDEX IF NOT EXISTS passing_snapshots ON snapshots (name) WHERE NOT milestone;
  CREATE TABLE IF NOT EXISTS facts (
    name TEXT, kind TEXT, key TEXT, position INTEGER, value TEXT,
    UNIQUE (name, kind, key, position)
  );`;

const digestOf = (bytes: Uint8Array): string => hash("sha256", bytes, "hex");

/** A snapshot cache in a SQLite file of its own. Where the file cannot be used, it caches nothing. */
export function openSnapshotCache(path: string): SnapshotCache {
  let connection: Connection | undefined;
  let isClosed = false;

  function close(): void {
    connection?.close();
    connection = undefined;
  }

  function using<A>(work: (db: Connection) => A): A | undefined {
    if (isClosed) return undefined;
    const wasOpen = connection !== undefined;
    try {
      if (!connection) {
        createFile(path);
        connection = new Connection(path, BUSY_TIMEOUT_MS);
        connection.exec(TABLES + CONTENT_TABLES);
      }
      return work(connection);
    } catch (error) {
      const isDamaged = faultOf(error) === "damaged";
      if (isDamaged || !wasOpen) close();
      if (isDamaged) for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
      return undefined;
    }
  }

  const latestOf = (db: Connection, name: string): Position =>
    db.sql("SELECT coalesce(max(position), 0) AS latest FROM snapshots WHERE name = ?").get(name).latest;

  const forget = (db: Connection, name: string): void =>
    db.transaction(() => {
      for (const table of ["snapshots", "facts", "holders", "remains"]) {
        db.sql(`DELETE FROM ${table} WHERE name = ?`).run(name);
      }
    });

  return {
    load: (name, at = { position: Number.MAX_SAFE_INTEGER }) =>
      using((db) => {
        const [range, bound] =
          "time" in at
            ? ["recorded_at <= ? ORDER BY recorded_at DESC,", at.time]
            : ["position <= ? ORDER BY", at.position];
        const found = db
          .sql(
            `SELECT digest, bytes FROM snapshots WHERE name = ? AND length(bytes) > 0 AND ${range} position DESC LIMIT 1`,
          )
          .get(name, bound);
        if (found && found.digest === digestOf(found.bytes)) return found.bytes;
        if (found) forget(db, name);
        return undefined;
      }),

    save: (name, { position, recordedAt, milestone, bytes, tasks }, rows, since) =>
      using((db) =>
        db.transaction(() => {
          const latest = latestOf(db, name);
          // A process that has yet to read an erasure must not bring the content back.
          if (latest < since || tasks.some((task) => isErased(db, task))) return false;
          const insertRow = db.sql("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)");
          for (const row of rows) {
            const saved = rowToSave(db, name, row);
            if (saved) insertRow.run(name, row.table, saved.key, row.position, saved.json);
          }
          if (position > latest) {
            const passing = "SELECT position FROM snapshots WHERE name = ?1 AND NOT milestone";
            db.sql(`DELETE FROM holders WHERE name = ?1 AND position IN (${passing})`).run(name);
            db.sql("DELETE FROM snapshots WHERE name = ? AND NOT milestone").run(name);
          }
          const emptied = "SELECT 1 FROM snapshots WHERE name = ? AND position = ? AND length(bytes) = 0";
          if (position > latest || milestone || db.sql(emptied).get(name, position)) {
            if (tasks.length > 0) noteHolder(db, name, position, tasks);
            const values = [name, position, recordedAt, Number(milestone), digestOf(bytes), bytes];
            db.sql("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?, ?)").run(...values);
          }
          return true;
        }),
      ) ?? false,

    rows(name, { table, keyPrefix = "", containing = "", after = "", limit = -1 }, through): PlacedRow[] {
      const found = using((db): PlacedRow[] | undefined => {
        const rows = db
          .sql(`SELECT key, max(position) AS position, value FROM facts
                WHERE name = ?1 AND kind = ?2 AND key >= max(?3, ?4) AND key < ?3 || x'ff' AND key != ?4
                  AND instr(substr(key, length(?3) + 1), ?5) AND position <= ?6
                GROUP BY key ORDER BY key LIMIT ?7`)
          .all(name, table, keyPrefix, after, containing, through, limit);
        if (latestOf(db, name) < through) return undefined;
        return rows.map(({ key, position, value }) => ({ table, key, position, value: JSON.parse(value) }));
      });
      if (found) return found;
      using((db) => forget(db, name));
      throw new TenureError(
        "incomplete",
        `The cache ${path} was damaged or cleared while in use. Run the command again.`,
      );
    },

    forget: (name) => using((db) => forget(db, name)),

    erasures: {
      erase: (tasks) => using((db) => eraseCached(db, tasks) ?? true) ?? false,
      has: (task) => using((db) => isErased(db, task)) ?? false,
      unfinished: () =>
        using((db) => db.sql("SELECT task FROM erased WHERE NOT finished ORDER BY rowid DESC").all())?.map(
          ({ task }) => task,
        ) ?? [],
      forget: () => using((db) => db.exec("DELETE FROM erased")),
      finish: (task) => using((db) => db.sql("UPDATE erased SET finished = true WHERE task = ?").run(task)),
    },

    close(): void {
      isClosed = true;
      close();
    },
  };
}
