import { open, stat } from "node:fs/promises";
import { codeOf, refusal, unreadable } from "../refusals.ts";

export interface TextFile {
  readonly path: string;
  readonly encoding?: string | undefined;
}

const CHUNK_BYTES = 65_536;

/** A file's bytes. It stops if the file is written to meanwhile, so that no row comes from another version. */
export async function* bytesOf(path: string): AsyncGenerator<Uint8Array> {
  try {
    // A pipe would hang here, and could not be read again for the next target.
    if (!(await stat(path)).isFile()) throw refusal(path, undefined, "This is not a plain file. Name a file.");
    const file = await open(path);
    try {
      const before = await file.stat();
      for (;;) {
        const read = await file.read({ buffer: Buffer.allocUnsafe(CHUNK_BYTES) });
        const now = await file.stat();
        if (now.mtimeMs !== before.mtimeMs || now.size !== before.size) {
          throw refusal(path, undefined, "This file changed while it was being read. Put it back, or start a new run.");
        }
        if (read.bytesRead === 0) return;
        yield read.buffer.subarray(0, read.bytesRead);
      }
    } finally {
      await file.close();
    }
  } catch (thrown) {
    throw unreadable(path, thrown);
  }
}

export async function* textOf({ path, encoding = "utf-8" }: TextFile): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    for await (const bytes of bytesOf(path)) yield decoder.decode(bytes, { stream: true });
    yield decoder.decode();
  } catch (thrown) {
    if (codeOf(thrown) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw thrown;
    const advice = "Save it as UTF-8, or give the dataset an `encoding`, such as windows-1252 or utf-16le.";
    throw refusal(path, undefined, `This is not ${encoding.toUpperCase()} text. ${advice}`);
  }
}
