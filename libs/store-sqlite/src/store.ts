import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { categoryOf, messageOf, type NewRecord, type Position, type StoredRecord } from "@tenure/contracts";
import {
  type AppendResult,
  CONTENT_CATEGORY,
  type EventStore,
  type LogPage,
  MAX_APPEND_BYTES,
  type PageQuery,
  recordBytes,
  type StoreFailure,
  type StreamPage,
  type Truncation,
} from "@tenure/log";
import * as E from "fp-ts/lib/Either.js";
import type { TaskEither } from "fp-ts/lib/TaskEither.js";
import { CommitNotifier } from "./commit-notifier.ts";
import { type Connection, faultOf } from "./connection.ts";
import { deferredStore, isAbsent } from "./deferred.ts";
import { EventsTable } from "./events-table.ts";
import { failureOf, whenFree } from "./failures.ts";
import { OpenFiles, StoreLost } from "./files.ts";
import { HeadWatch } from "./head-watch.ts";
import { OwnRecords } from "./own-records.ts";
import { openEventsFile } from "./schema.ts";
import { Waits } from "./waits.ts";

const attempt =
  <A>(path: string, work: () => Promise<A>): TaskEither<StoreFailure, A> =>
  () =>
    work().then(E.right, (error) => E.left(failureOf(path, error)));

/** SQLite answers without waiting, so a long read would otherwise keep signals, timers and sockets from their turn. */
async function readYielding<Page extends StreamPage>(read: () => Page): Promise<Page> {
  const page = await whenFree(read);
  if (!page.end) await nextTurn();
  return page;
}

/** Other writers get their turn between so many records, each of which may be a megabyte to overwrite. */
const DROPPED_AT_ONCE = 64;

interface PendingWrite {
  readonly stream: string;
  readonly expected: number;
  readonly records: readonly NewRecord[];
}

export interface SqliteOptions {
  /** Leaves a missing file to the first append. By default it is created at once. */
  readonly defer?: boolean;
  /** Reads fail too once the files are lost. A writer's go on, so that it can save what it had recorded. */
  readonly isReader?: boolean;
}

/** Opens the store in a SQLite file. Many processes may have it open at once. */
export function openSqliteStore(
  file: string,
  { defer = false, isReader = false }: SqliteOptions = {},
): TaskEither<StoreFailure, EventStore> {
  const path = resolve(file);
  const open = attempt(path, async () => storeOn(path, await whenFree(() => openEventsFile(path)), isReader));
  return async () => (defer && isAbsent(path) ? E.right(deferredStore(path, open)) : open());
}

function storeOn(path: string, connection: Connection, isReader: boolean): EventStore {
  const files = new OpenFiles(realpathSync(path), () => connection.isSound());
  const table = new EventsTable(connection);
  const head = new HeadWatch(connection);
  const notifier = new CommitNotifier(`${path}-wake`);
  const own = new OwnRecords();
  const waits = new Waits(notifier, {
    head(thorough) {
      if (thorough) files.check();
      return head.check();
    },
    hasBeyond(query) {
      const written = own.pageTo(head.position, { ...query, limit: Number.POSITIVE_INFINITY });
      return written ? written.records.length > 0 : table.hasBeyond(query);
    },
  });
  let isClosed = false;
  let hasWritten = false;
  let group: { appends: PendingWrite[]; results: Promise<AppendResult[]> } | undefined;

  /** Copies the write-ahead log into the one file, which also rescues a log that was deleted. It blocks nobody. */
  function checkpoint(): void {
    if (!files.hasRival) E.tryCatch(() => connection.exec("PRAGMA wal_checkpoint(PASSIVE)"), messageOf);
  }

  const read = <Page extends StreamPage>(page: (head: Position) => Page): TaskEither<StoreFailure, Page> =>
    attempt(path, () =>
      readYielding(() => {
        if (isReader) files.check();
        const end = head.check();
        const given = page(end);
        // The next check must cover every record that was given.
        if (given.records.some(({ position }) => position > end)) head.check();
        return given;
      }),
    );

  function readAll(query: PageQuery): TaskEither<StoreFailure, LogPage> {
    return async () => {
      const { after, atLeast = 0 } = query;
      const written = after < atLeast && atLeast <= head.position && own.pageTo(head.position, query);
      return written ? E.right(written) : read((end) => table.readAll(query, end))();
    };
  }

  function commit(appends: readonly PendingWrite[]): AppendResult[] {
    const stored: StoredRecord[] = [];
    const results = connection.transaction(() => {
      head.check();
      return appends.map(({ stream, expected, records }) => table.append(stream, expected, records, stored));
    });
    own.add(head.position, stored);
    const last = stored.at(-1);
    if (last) head.moveTo(last);
    return results;
  }

  /** Appends that are asked for in one turn of the event loop share a transaction, and so one wait for the disk. */
  async function commitGroup(appends: readonly PendingWrite[]): Promise<AppendResult[]> {
    await nextTurn();
    group = undefined;
    const isContent = appends.every(({ stream }) => categoryOf(stream) === CONTENT_CATEGORY);
    try {
      const results = await whenFree(() => {
        files.check();
        // Content counts only once an event cites it, and that event's flush covers all that came before.
        return isContent ? connection.withoutFlush(() => commit(appends)) : commit(appends);
      });
      await whenFree(() => files.check());
      if (!isContent && results.some((result) => result.kind === "appended")) notifier.announceCommit();
      hasWritten = true;
      return results;
    } catch (error) {
      if (error instanceof StoreLost) checkpoint();
      if (!failedToFlush(error)) throw error;
      return appends.map(() => ({ kind: "unknown", cause: failureOf(path, error).message }));
    }
  }

  async function append(stream: string, expected: number, records: readonly NewRecord[]): Promise<AppendResult> {
    const bytes = records.reduce((sum, record) => sum + recordBytes(record), 0);
    if (bytes > MAX_APPEND_BYTES) throw new Error("one append may hold at most 1 MiB");
    const appends = group?.appends ?? [];
    group ??= { appends, results: commitGroup(appends) };
    const index = appends.push({ stream, expected, records }) - 1;
    return (await group.results)[index] as AppendResult;
  }

  async function truncate(stream: string, before: number): Promise<Truncation> {
    function dropSome(): number {
      files.check();
      return connection.withoutFlush(() => table.truncate(stream, before, DROPPED_AT_ONCE));
    }
    own.restartAt(head.position);
    while ((await whenFree(dropSome)) === DROPPED_AT_ONCE) await nextTurn();
    await whenFree(() => connection.emptyLog());
    return { isGone: true };
  }

  return {
    location: path,
    append: (stream, expected, records) => attempt(path, () => append(stream, expected, records)),
    truncate: (stream, before) => attempt(path, () => truncate(stream, before)),
    readStream: (stream, query) => read(() => table.readStream(stream, query)),
    readAll,
    count: (stream, through) => attempt(path, () => whenFree(() => table.count(stream, through))),
    waitBeyond: (query, signal) =>
      attempt(path, async () => {
        if (!isClosed && !(await waits.beyond(query, signal))) await whenFree(() => files.check());
      }),
    async close(): Promise<void> {
      if (isClosed) return;
      isClosed = true;
      await group?.results.catch(() => {});
      waits.endAll();
      notifier.close();
      if (hasWritten) checkpoint();
      // Closing would checkpoint too.
      if (!files.hasRival) connection.close();
    },
  };
}

const SQLITE_IOERR_WRITE = 778;

/** After most disk errors the commit may be whole in the file, and count once the file is next recovered. */
const failedToFlush = (error: unknown): boolean =>
  faultOf(error) === "io" && (error as { errcode: number }).errcode !== SQLITE_IOERR_WRITE;
