import { join } from "node:path";
import { Connection } from "@tenure/store-sqlite";

/** Changes the time in one record's signed text. Gives how to put it back. */
export function alter(home: string, position: string): () => void {
  function replace(from: string, to: string): void {
    const database = new Connection(join(home, "log.db"));
    database.exec("PRAGMA busy_timeout = 30000");
    database
      .sql("UPDATE events SET text = CAST(replace(CAST(text AS TEXT), ?, ?) AS BLOB) WHERE position = ?")
      .run(from, to, Number(position));
    database.close();
  }
  replace('"time":1', '"time":2');
  return () => replace('"time":2', '"time":1');
}
