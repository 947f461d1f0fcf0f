import { latestOf } from "@tenure/projections";
import { foldAhead, timeline, usage } from "@tenure/queries";
import { expect, test, vi } from "vitest";
import { served } from "../server/in-process.fixture.ts";
import { HOUR, newWorld, START } from "./world.ts";

const DAY = 24 * HOUR;

/** Job `long` runs throughout. On each of three days, another runs for three hours, the last of them idle. */
async function threeDays() {
  const world = await newWorld();
  await world.island("gpu", 3);
  await world.run("long", "gpu", 1);
  for (const job of ["a", "b", "c"]) {
    world.pass(14 * HOUR);
    await world.run(job, "gpu", 2);
    await world.measure("gpu", "busy", [1, 2]);
    world.pass(2 * HOUR);
    await world.measure("gpu", "idle", [1, 2]);
    world.pass(HOUR);
    await world.finish(job);
    world.pass(7 * HOUR);
  }
  await world.submit("last", {});
  return world;
}

/** A period that starts at a position is always folded whole. */
async function expectAsIfFolded(context, at = undefined) {
  const [kept, folded] = [await usage(context, { at }), await usage(context, { at, since: { position: 0 } })];
  expect(kept).toEqual(folded);
  return latestOf(kept).total;
}

test("usage from the ledger is that of a whole replay, and a new reader folds only the last minutes, once", async () => {
  const { context, reopen } = await threeDays();
  expect(await expectAsIfFolded(context)).toMatchObject({ claims: 4, busyHours: 84, idleHours: 6 });
  for (let hour = 13; hour < 72; hour += 3.5) await expectAsIfFolded(context, { time: START + hour * HOUR });
  const next = await reopen();
  const revisit = vi.spyOn(next.log, "revisit");
  await usage(next);
  const late = await usage(next, { since: { time: START + DAY + 15.5 * HOUR }, limit: 1 });
  expect(late).toMatchObject({ total: { claims: 3, busyHours: 37.5, idleHours: 4 }, taskCount: 3 });
  expect(late.tasks).toMatchObject([{ name: "long", hours: 32.5 }]);
  expect(revisit.mock.calls.map(([, { from }]) => START + 3 * DAY - from.time < HOUR)).toEqual([true]);
});

test("a death that comes to light later corrects the days that were kept", async () => {
  const world = await threeDays();
  const { context } = world;
  await usage(context);
  const lastSeen = START + DAY;
  world.kill("long");
  context.liveness = { deathOf: () => ({ lastSeen, goneBy: lastSeen + HOUR }) };
  expect(await expectAsIfFolded(context)).toMatchObject({ strandedHours: 48, uncertainHours: 1 });
  await world.reap("long", { lastSeen, goneBy: lastSeen + HOUR });
  world.pass(DAY);
  await world.submit("later", {});
  expect(await expectAsIfFolded(context)).toMatchObject({ claims: 4, strandedHours: 48, uncertainHours: 1 });
});

test("after folding ahead, usage and the last hour's timeline go back to no earlier record, and are the same", async () => {
  const world = await threeDays();
  const { context } = world;
  await foldAhead(context);
  world.pass(1000);
  await world.run("news", "gpu", 2);
  const ask = (reader) =>
    Promise.all([usage(reader), timeline(reader, { since: { time: reader.clock.now() - HOUR } })]);
  const revisit = vi.spyOn(context.log, "revisit");
  const answers = await ask(context);
  expect(revisit).not.toHaveBeenCalled();
  expect(answers[0].total.claims).toBe(5);
  expect(answers).toEqual(await ask(await world.reopen()));
});

test("a server that is ready has the ledger before anyone asks", async () => {
  const server = await served({}, (await threeDays()).folder);
  await server.ready();
  expect(server.context.state.rows({ table: "ledger" }).length).toBeGreaterThanOrEqual(3);
});
