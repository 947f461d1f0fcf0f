import { chmodSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { NO_STREAM, orThrow } from "@tenure/log";
import { openSnapshotCache, openSqliteStore } from "@tenure/store-sqlite";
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
