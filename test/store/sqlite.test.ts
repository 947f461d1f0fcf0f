import { chmodSync, copyFileSync, existsSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { NO_STREAM, orThrow } from "@tenure/log";
import { Connection, openSnapshotCache, openSqliteStore } from "@tenure/store-sqlite";
import { expect, it } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { record, storeContract } from "./contract.ts";

storeContract("SQLite", async () => {
  const path = join(temporaryFolder(), "log.db");
  return () => orThrow(openSqliteStore(path));
});

it.each([
  ["private", 0o755, 0o600],
  ["shared", 0o2770, 0o660],
])("creates every file of a %s store with the right permissions", async (_, folderMode, fileMode) => {
  const folder = temporaryFolder();
  chmodSync(folder, folderMode);
  const store = await orThrow(openSqliteStore(join(folder, "log.db")));
  await orThrow(store.append("a-1", NO_STREAM, [record()]));
  for (const suffix of ["", "-wal", "-shm", "-wake"]) {
    expect(statSync(join(folder, `log.db${suffix}`)).mode & 0o777).toBe(fileMode);
  }
  await store.close();
});

it("gives a writer what others appended before and between its own commits", async () => {
  const path = join(temporaryFolder(), "log.db");
  const [own, other] = await Promise.all([0, 1].map(() => orThrow(openSqliteStore(path))));
  for (const [index, store] of [other, own, other, own, own].entries()) {
    await orThrow(store.append(`a-${index}`, NO_STREAM, [record()]));
  }
  for (const after of [0, 1, 2, 3, 4]) {
    const query = { after, prefixes: ["a-"], limit: 9 };
    expect(await orThrow(own.readAll({ ...query, atLeast: 5 }))).toEqual(await orThrow(other.readAll(query)));
  }
  await Promise.all([own.close(), other.close()]);
});

it("refuses a file that is not a store, and says so", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "notes.txt"), "These are my notes, and not a database at all.".repeat(9));
  await expect(orThrow(openSqliteStore(join(folder, "notes.txt")))).rejects.toThrow(/not a Tenure store/);

  const other = openSnapshotCache(join(folder, "other.db"));
  other.forget("anything");
  other.close();
  await expect(orThrow(openSqliteStore(join(folder, "other.db")))).rejects.toThrow(/another program's database/);
});

it("survives garbage collection of stores that were never closed", async () => {
  setFlagsFromString("--expose-gc");
  const path = join(temporaryFolder(), "log.db");
  for (let revision = 0; revision < 10; revision++) {
    const store = await orThrow(openSqliteStore(path));
    expect(await orThrow(store.append("a-1", revision - 1, [record()]))).toMatchObject({ kind: "appended" });
    runInNewContext("gc")();
  }
});

const everything = { after: 0, limit: 10 };

async function storeWithOneRecord() {
  const path = join(temporaryFolder(), "log.db");
  const store = await orThrow(openSqliteStore(path));
  await orThrow(store.append("a-1", NO_STREAM, [record()]));
  return { path, store };
}

it.each([
  ["its file is deleted", (path) => rmSync(path)],
  ["its -wal is deleted", (path) => rmSync(`${path}-wal`)],
  ["its -shm is deleted", (path) => rmSync(`${path}-shm`)],
  ["its folder is deleted", (path) => rmSync(join(path, ".."), { recursive: true })],
  [
    "a copy takes its place",
    (path) => {
      copyFileSync(path, `${path}.copy`);
      renameSync(`${path}.copy`, path);
    },
  ],
])("acknowledges no append once %s, and still gives the writer what it had", async (_, lose) => {
  const { path, store } = await storeWithOneRecord();
  const reader = await orThrow(openSqliteStore(path, { isReader: true }));
  lose(path);
  expect(await store.append("a-1", 0, [record()])()).toMatchObject({ left: { kind: "lost" } });
  expect((await orThrow(store.readAll(everything))).records).toHaveLength(1);
  expect(await reader.readAll(everything)()).toMatchObject({ left: { kind: "lost" } });
  await Promise.all([store.close(), reader.close()]);
});

/** A store of several pages, with some in the database and some in its -wal, and an early copy of it. */
async function grownStore() {
  const { path, store: first } = await storeWithOneRecord();
  await first.close();
  copyFileSync(path, `${path}.backup`);
  const second = await orThrow(openSqliteStore(path));
  await orThrow(second.append("b-1", NO_STREAM, [{ ...record(), text: "x".repeat(50_000) }])).finally(second.close);
  const store = await orThrow(openSqliteStore(path));
  await orThrow(store.append("a-1", 0, [record()]));
  return { path, store };
}

it.each([
  ["a backup is copied over it", (path) => copyFileSync(`${path}.backup`, path)],
  ["its file is emptied", (path) => writeFileSync(path, "")],
  ["its -wal is emptied", (path) => writeFileSync(`${path}-wal`, "")],
])("acknowledges no append once %s", async (_, lose) => {
  const { path, store } = await grownStore();
  lose(path);
  expect(await store.append("a-1", 1, [record()])()).toMatchObject({ left: { kind: "lost" } });
  await store.close();
});

it("goes on after another program has shrunk its files by SQLite's rules", async () => {
  const { path, store } = await grownStore();
  const other = new Connection(path);
  other.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  other.close();
  expect(await orThrow(store.append("a-1", 1, [record()])).finally(store.close)).toMatchObject({ kind: "appended" });
});

it("rescues what a deleted -wal held", async () => {
  const { path, store } = await storeWithOneRecord();
  rmSync(`${path}-wal`);
  await store.append("a-1", 0, [record()])();
  await store.close();
  const again = await orThrow(openSqliteStore(path));
  expect((await orThrow(again.readAll(everything)).finally(again.close)).records).toHaveLength(1);
});

it("a deferred store creates nothing, reads as empty, and sees the first append of another", async () => {
  const path = join(temporaryFolder(), "new", "log.db");
  const reader = await orThrow(openSqliteStore(path, { defer: true }));
  expect(await orThrow(reader.readAll(everything))).toEqual({ records: [], end: true, through: 0 });
  expect(existsSync(join(path, ".."))).toBe(false);

  const woken = orThrow(reader.waitBeyond({ after: 0 }, new AbortController().signal));
  const writer = await orThrow(openSqliteStore(path, { defer: true }));
  await orThrow(writer.append("a-1", NO_STREAM, [record()]));
  await woken;
  expect((await orThrow(reader.readAll(everything))).records).toHaveLength(1);
  await Promise.all([writer.close(), reader.close()]);
});
