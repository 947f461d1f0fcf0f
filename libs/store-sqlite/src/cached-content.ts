import type { PlacedRow, Position, Row } from "@tenure/contracts";
import { ANY_TASK } from "@tenure/log";
import type { Connection } from "./connection.ts";

// Where a snapshot cache holds the content of tasks, so that an erasure costs no more than what it touches.

export const CONTENT_TABLES = `
  PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS holders (name TEXT, position INTEGER, tasks TEXT, UNIQUE (name, position));
  CREATE TABLE IF NOT EXISTS remains (
    task TEXT, name TEXT, kind TEXT, key TEXT, position INTEGER, value TEXT,
    UNIQUE (task, name, kind, key, position)
  );
  CREATE TABLE IF NOT EXISTS erased (task TEXT UNIQUE, finished INTEGER);
  CREATE INDEX IF NOT EXISTS unfinished ON erased (task) WHERE NOT finished;`;

const HOLDS_ONE_OF = "EXISTS (SELECT 1 FROM json_each(tasks) WHERE value IN (SELECT value FROM json_each(?1)))";

export const isErased = (db: Connection, task: string): boolean =>
  db.sql("SELECT 1 FROM erased WHERE task = ?").get(task) !== undefined;

export function noteHolder(db: Connection, name: string, position: Position, tasks: readonly string[]): void {
  db.sql("INSERT OR REPLACE INTO holders VALUES (?, ?, ?)").run(name, position, JSON.stringify(tasks));
}

interface SavedRow {
  readonly key: string;
  readonly json: string;
}

const asSaved = ({ key, value }: Pick<Row, "key" | "value">): SavedRow => ({ key, json: JSON.stringify(value) });

/** Gives what to save for a row, and keeps what an erasure is to change. There, a row with no value is one to delete. */
export function rowToSave(db: Connection, name: string, row: PlacedRow): SavedRow | undefined {
  const { table, position, content } = row;
  const [whole, remains] = [asSaved(row), content?.remains && asSaved(content.remains)];
  if (!content || (remains?.key === whole.key && remains.json === whole.json)) return whole;
  if (isErased(db, content.task)) return remains;
  const change = db.sql("INSERT OR REPLACE INTO remains VALUES (?, ?, ?, ?, ?, ?)");
  if (remains?.key !== whole.key) change.run(content.task, name, table, whole.key, position, null);
  if (remains) change.run(content.task, name, table, remains.key, position, remains.json);
  return whole;
}

/** A snapshot is emptied and not deleted, because its place still vouches for the rows up to there. */
export function eraseCached(db: Connection, tasks: readonly string[]): void {
  const listed = "task IN (SELECT value FROM json_each(?1))";
  const isNews = tasks.some((task) => !isErased(db, task));
  const json = JSON.stringify(isNews ? [...tasks, ANY_TASK] : tasks);
  db.transaction(() => {
    for (const statement of [
      `UPDATE snapshots SET bytes = x'' WHERE (name, position) IN (SELECT name, position FROM holders WHERE ${HOLDS_ONE_OF})`,
      `DELETE FROM holders WHERE ${HOLDS_ONE_OF}`,
      `DELETE FROM facts WHERE (name, kind, key, position) IN (SELECT name, kind, key, position FROM remains WHERE ${listed})`,
      `INSERT OR REPLACE INTO facts SELECT name, kind, key, position, value FROM remains WHERE ${listed} AND value NOT NULL`,
      `DELETE FROM remains WHERE ${listed}`,
      `INSERT OR IGNORE INTO erased SELECT value, false FROM json_each(?1) WHERE value != '${ANY_TASK}'`,
    ]) {
      db.sql(statement).run(json);
    }
  });
  db.emptyLog();
}
