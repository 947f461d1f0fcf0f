import { readFileSync } from "node:fs";
import { join } from "node:path";
import { resolveTask } from "@tenure/projections";
import { tasks } from "@tenure/queries";
import { cancel, erase, retry } from "@tenure/workflow";
import { expect, test, vi } from "vitest";
import { newWorld } from "./world.ts";

test("pages of the index give each task once, in order, from saved rows and new ones, now and in the past", async () => {
  const world = await newWorld();
  const { context } = world;
  const jobs = Array.from({ length: 80 }, (_, n) => `j${n}`);
  for (const job of jobs) {
    await world.submit(job, undefined, `Größe ${job}`);
    await world.onTask(job, cancel("no"));
    if (job === "j50") context.state.save();
  }
  const before = { position: context.state.position };
  for (const job of ["j3", "j70"]) await world.onTask(job, retry(undefined, 1));
  const found = async (query) => (await tasks(context, query)).map(({ task }) => task.slice("task-".length));

  const all = jobs.toReversed();
  expect(await found({})).toEqual(all);
  expect(await found({ offset: 25, limit: 30 })).toEqual(all.slice(25, 55));
  expect(await found({ hasEnded: false })).toEqual(["j70", "j3"]);
  expect(await found({ statuses: ["Cancelled"] })).toEqual(all.filter((job) => job !== "j3" && job !== "j70"));
  expect(await found({ search: "GRÖßE J3" })).toEqual(all.filter((job) => job.startsWith("j3")));
  expect(await found({ users: ["train"] })).toEqual([]);
  context.state.save();
  expect(await found({ statuses: ["Cancelled"], at: before })).toEqual(all);

  const reads = vi.spyOn(context.state, "rows");
  expect(resolveTask(context.state, context.log.key, "Größe j1").id).toBe("task-j1");
  expect(reads.mock.results.flatMap(({ value }) => value).length).toBeLessThan(15);
});

test("an erased task's name leaves the index and its file, and the task stays listed", async () => {
  const world = await newWorld();
  const { context } = world;
  const cached = () => ["", "-wal"].map((end) => readFileSync(join(world.folder, `cache.db${end}`), "latin1")).join();
  await world.submit("a", undefined, "Canary");
  await world.onTask("a", cancel("no"));
  context.state.save();
  const at = { position: context.state.position };
  expect(cached()).toContain("canary");

  await world.onTask("a", erase("request"));
  await context.state.catchUp();
  expect(cached()).not.toMatch(/canary/i);
  expect(() => resolveTask(context.state, context.log.key, "Canary")).toThrow("No task");
  for (const query of [{}, { at }]) expect(await tasks(context, query)).toMatchObject([{ name: "[erased]" }]);
});
