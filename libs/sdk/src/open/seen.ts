import { closeSync, constants, openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { hashOf, Seen, type SeenRecord } from "@tenure/log";
import { createFile, isSharedFolder } from "@tenure/store-sqlite";
import * as E from "fp-ts/lib/Either.js";
import { isUrl } from "./pin.ts";

/** A file is overwritten in place with one sector, which a disk writes whole. Nothing waits for the disk. */
const SECTOR_BYTES = 512;

/** By path. Each append reads the record, and mostly finds what this process last wrote. */
const lastKnown = new Map<string, { readonly text: string; readonly seen: Seen }>();

function read(path: string): Seen[] {
  try {
    const [text, known] = [readFileSync(path, "utf8"), lastKnown.get(path)];
    if (text === known?.text) return [known.seen];
    const parsed: unknown = JSON.parse(text);
    return Seen.is(parsed) ? [parsed] : [];
  } catch {
    return [];
  }
}

function write(path: string, seen: Seen): void {
  try {
    const text = JSON.stringify(seen).padEnd(SECTOR_BYTES);
    createFile(path);
    const file = openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW);
    try {
      writeSync(file, text, 0);
      lastKnown.set(path, { text, seen });
    } finally {
      closeSync(file);
    }
  } catch {
    // A full or read-only home must not stop a query. The record then names an older event.
  }
}

/** What was seen of the same store in other places. */
function inherited(folder: string): Seen[] {
  const names = E.getOrElse((): string[] => [])(E.tryCatch(() => readdirSync(folder), String));
  const all = names.flatMap((name) => read(join(folder, name)));
  return all.sort((a, b) => b.epochFloor - a.epochFloor || b.recordedAt - a.recordedAt).slice(0, 1);
}

/**
 * One file for each store and place, so that a new store starts afresh, and work on a copy says nothing about the
 * original. A copy starts from what was seen elsewhere. The users of a shared file also keep one together, beside it.
 */
export function seenRecord(home: string, location: string): SeenRecord {
  const place = hashOf(location).slice(0, 16);
  const paths = new Map<string, string>();
  function pathOf(store: string): string {
    const path = paths.get(store) ?? join(home, "seen", hashOf(store).slice(0, 16), place);
    paths.set(store, path);
    return path;
  }
  const shared = !isUrl(location) && isSharedFolder(dirname(location)) ? [`${location}-seen`] : [];
  return {
    read(store) {
      const own = read(pathOf(store));
      const ofAll = shared.flatMap(read).filter((seen) => seen.store === store);
      return [...(own.length > 0 ? own : inherited(dirname(pathOf(store)))), ...ofAll];
    },
    write(seen) {
      for (const path of [pathOf(seen.store), ...shared]) write(path, seen);
    },
  };
}
