import type { PlacedRow, Position } from "@tenure/contracts";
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

/** Gives the JSON to save for a row, and keeps what is to replace that on an erasure. */
export function valueToSave(db: Connection, name: string, { table, key, position, value, content }: PlacedRow): string {
  const whole = JSON.stringify(value);
  const remains = content ? JSON.stringify(content.remains) : whole;
  if (!content || remains === whole || isErased(db, content.task)) return remains;
  db.sql("INSERT OR REPLACE INTO remains VALUES (?, ?, ?, ?, ?, ?)").run(
    content.task,
    name,
    table,
    key,
    position,
    remains,
  );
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
      `INSERT OR REPLACE INTO facts SELECT name, kind, key, position, value FROM remains WHERE ${listed}`,
      `DELETE FROM remains WHERE ${listed}`,
      `INSERT OR IGNORE INTO erased SELECT value, false FROM json_each(?1) WHERE value != '${ANY_TASK}'`,
    ]) {
      db.sql(statement).run(json);
    }
  });
  db.emptyLog();
}
