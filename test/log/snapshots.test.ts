import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { counter, counters, user } from "./counters.ts";

const answers = (view) => ({ live: Object.fromEntries(view.live(counter)), rows: view.rows({ table: "totals" }) });

it("gives at every position what a plain fold from the start gives", async () => {
  const appends = fc.array(
    fc.tuple(fc.constantFrom("a", "b"), fc.array(fc.integer({ min: -2, max: 2 }), { maxLength: 3 })),
    {
      minLength: 20,
      maxLength: 40,
    },
  );
  const property = fc.asyncProperty(appends, async (commands) => {
    const { add, log, view } = await user();
    const model = [{ position: 0, totals: {} }];
    for (const [id, amounts] of commands) {
      const outcome = await add(id, amounts);
      const totals = { ...model.at(-1).totals, [id]: outcome.state };
      if (outcome.kind === "accepted" && amounts.length > 0) model.push({ position: view.position, totals });
    }
    for (let position = 0; position <= view.position; position++) {
      const totals = Object.entries(model.findLast((each) => each.position <= position).totals);
      const { live, rows } = answers(await log.view(counters, { position }));
      expect(live).toEqual(Object.fromEntries(totals.filter(([, total]) => total > 0)));
      expect(rows.map((row) => [row.key, row.value]).sort()).toEqual(
        totals.map(([id, n]) => [`counter-${id}`, n]).sort(),
      );
    }
  });
  await fc.assert(property, { numRuns: 10 });
});

it("reads only what is new once it has a snapshot, and only a little to go back", async () => {
  const { add, view, folder } = await user();
  for (let n = 0; n < 100; n++) await add("a", [1]);
  view.save();
  const starts = [];
  const wrap = (store) => ({
    ...store,
    readAll: (query) => starts.push(query.skipTo ?? query.after) && store.readAll(query),
  });
  const { log } = await user({ folder, wrap });
  await log.view(counters, { position: 50 });
  expect(starts[0]).toBe(view.position);
  expect(starts[1]).toBeGreaterThan(50 - 2 * counters.snapshotEvery);
});

it("keeps snapshots closer together among large records", async () => {
  const { log, view, force } = await user();
  const large = { type: "Added", data: { amount: 1, padding: "x".repeat(8192 * counters.snapshotEvery) } };
  for (let n = 0; n < 3; n++) await force("counter-a", [large]);
  await view.catchUp();
  for (const position of [view.position - 2, view.position - 1])
    expect((await log.snapshot(counters, { position })).position).toBe(position);
});

it("gives the same answers when the cache is missing, damaged or unusable", async () => {
  const { add, view, folder } = await user();
  for (let n = 0; n < 10; n++) await add(`c${n % 3}`, [n]);
  writeFileSync(join(folder, "damaged.db"), "x".repeat(5000));
  for (const cache of ["missing.db", "damaged.db", "damaged.db/below-a-file.db"]) {
    expect(answers((await user({ folder, cache })).view)).toEqual(answers(view));
  }
});

it("does not use a snapshot of a store that has been replaced", async () => {
  const old = await user();
  for (let n = 0; n < 10; n++) await old.add("a", [1]);
  await old.log.close();
  const folder = temporaryFolder();
  const fresh = await user({ folder });
  for (let n = 0; n < 10; n++) await fresh.add("a", [2]);
  copyFileSync(join(old.folder, "cache.db"), join(folder, "stale.db"));
  expect(answers((await user({ folder, cache: "stale.db" })).view)).toEqual(answers(fresh.view));
});
