import { createHash } from "node:crypto";
import type { FileDataset } from "@tenure/evals/suite";
import { jsonlRows } from "./jsonl.ts";
import type { Row, RowReader } from "./rows.ts";
import { bytesOf, textOf } from "./text.ts";

export type FileSource = Pick<FileDataset, "path" | "format" | "encoding" | "table">;

async function readerFor({ format, table }: FileSource): Promise<RowReader> {
  if (table) return (await import("./table.ts")).tableRows(table);
  return format === "json" ? (await import("./json.ts")).jsonRows : jsonlRows;
}

export async function* fileRows(source: FileSource): AsyncGenerator<readonly Row[]> {
  yield* (await readerFor(source))(textOf(source), source.path);
}

export async function hashOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const bytes of bytesOf(path)) hash.update(bytes);
  return hash.digest("hex");
}
