import { isDeepStrictEqual } from "node:util";
import { fleetProjection } from "@tenure/projections";
import { history, status, stranded, taskDetail, tasks, timeline, usage, why, whyUnits } from "@tenure/queries";
import { cancel, remove, retry } from "@tenure/workflow";
import fc from "fast-check";
import { beforeAll, expect, test, vi } from "vitest";
import { event, HOUR, MINUTE, newWorld, START } from "./world.ts";

// Short histories then cross several snapshots.
beforeAll(() => {
  const { snapshotEvery } = fleetProjection;
  fleetProjection.snapshotEvery = 8;
  return () => Object.assign(fleetProjection, { snapshotEvery });
});

const ISLANDS = ["east", "west"];

/** Many of these will be refused in the state that they meet, which changes nothing. */
const MOVES = {
  run: (world, { job, island, count }) => world.run(job, island, count),
  queue: (world, { job, count }) => world.queue(job, { gpus: count + 1 }),
  reserve: (world, { job, island, count }) => world.reserve(job, island, count),
  commit: (world, { earlier }) => world.commit(earlier),
  start: (world, { earlier }) => world.start(earlier),
  finish: (world, { earlier }) => world.finish(earlier),
  endTask: (world, { earlier }) => world.endTask(earlier),
  kill: (world, { earlier }) => world.kill(earlier),
  reap: (world, { earlier }) => world.reap(earlier),
  strand: (world, { earlier }) => world.strand(earlier, "unseen"),
  revoke: (world, { earlier, count }) => world.revoke(earlier, count === 1),
  cancel: (world, { earlier }) => world.onTask(earlier, cancel("no longer wanted")),
  retry: (world, { earlier }) => world.onTask(earlier, retry(undefined, 1)),
  remove: (world, { earlier }) => world.onTask(earlier, remove),
  busy: (world, { island, count }) => world.measure(island, "busy", [count - 1, count]),
  idle: (world, { island, count }) => world.measure(island, "idle", [0, count]),
  drain: (world, { island }) => world.onIsland(island, event("IslandDrained", { reason: "repairs" })),
  resume: (world, { island }) => world.onIsland(island, event("IslandResumed", {})),
  resize: (world, { island, count }) => world.island(island, 2 + count),
};

const moves = fc.array(
  fc.record({
    move: fc.constantFrom(...Object.keys(MOVES), "run", "run", "run", "finish", "finish", "reap", "resume"),
    island: fc.constantFrom(...ISLANDS),
    count: fc.integer({ min: 1, max: 3 }),
    back: fc.integer({ min: 0, max: 2 }),
    pause: fc.constantFrom(1, 1000, MINUTE, 20 * MINUTE, 300 * MINUTE),
  }),
  { minLength: 40, maxLength: 50 },
);

/** Plays the moves, and calls `after` with the latest job's name after each. */
async function play(history, after) {
  const world = await newWorld();
  for (const island of ISLANDS) await world.island(island, 4);
  let jobs = 0;
  for (const [index, { move, pause, back, ...rest }] of history.entries()) {
    if (["run", "queue", "reserve"].includes(move)) jobs += 1;
    const earlier = `j${Math.max(1, jobs - back)}x`;
    world.pass(pause);
    await MOVES[move](world, { ...rest, job: `j${jobs}x`, earlier });
    await after(world, earlier, index);
  }
  return world;
}

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

const withoutObserved = (answer) =>
  JSON.parse(JSON.stringify(answer, (key, value) => (key === "observed" ? undefined : value)));

const holdersIn = ({ islands }) =>
  islands.map(({ id, units, claims }) => [
    id,
    units,
    claims.map(({ id, state, units, since }) => [id, state, units, since]),
  ]);

async function everyAnswer(context, job, at = undefined) {
  const since = { time: START + 60 * MINUTE };
  const queries = {
    status: () => status(context, at),
    tasks: () => tasks(context, { at }),
    task: () => taskDetail(context, `task-${job}`, at),
    history: () => all(history(context, `task-${job}`, at)),
    stranded: () => stranded(context, at),
    whyClaim: () => why(context, `claim-${job}`, at),
    whyTask: () => why(context, `task-${job}`, at),
    whyIsland: () => why(context, "east", at),
    whyUnits: () => whyUnits(context, { units: ["1", "2"], since, at }),
    usage: () => usage(context, { since, at }),
    timeline: () => timeline(context, { at }),
  };
  const answers = {};
  for (const [name, ask] of Object.entries(queries)) {
    answers[name] = await ask().catch((error) => (error.kind === "input" ? error.message : Promise.reject(error)));
  }
  return answers;
}

test("at any position, each query says what a plain fold says, and what it said then unless more came to light", async () => {
  let unchanged = 0;
  const property = fc.asyncProperty(moves, fc.nat(12), async (history, offset) => {
    const asked = [];
    const world = await play(history, async ({ context }, job, index) => {
      if (index % 13 !== offset) return;
      asked.push({ job, live: await everyAnswer(context, job), position: context.state.position });
      context.state.save();
    });
    const plain = await world.openPlain();
    for (const { job, live, position } of asked) {
      const past = await everyAnswer(world.context, job, { position });
      expect(JSON.stringify(past)).not.toContain("observed");
      const then = withoutObserved(live);
      const isNothingNew = isDeepStrictEqual(then.stranded, past.stranded);
      const compared = isNothingNew
        ? Object.keys(then).filter((name) => name !== "status")
        : ["tasks", "task", "history"];
      for (const name of compared) expect(withoutObserved(past)[name]).toEqual(then[name]);
      expect(holdersIn(past.status)).toEqual(holdersIn(then.status));
      if (isNothingNew) unchanged++;
      expect(await everyAnswer(plain, job, { position })).toEqual(past);
    }
  });
  await fc.assert(property, { numRuns: 5, endOnFailure: true });
  expect(unchanged).toBeGreaterThan(5);
});

test("at any time, the timeline shows the holders that status showed, in a long period or a short one", async () => {
  const property = fc.asyncProperty(moves, async (history) => {
    const seen = [];
    const world = await play(history, async (world) => {
      seen.push({ ...(await status(world.context)), asked: world.now() });
    });
    world.pass(1);
    const whole = (await timeline(world.context, { since: { time: START } })).observed;
    const spansAt = ({ islands }, time) =>
      islands.flatMap(({ id, units }) =>
        units.flatMap(({ name, spans }) => {
          const { state, claim } = spans.find(({ from, to }) => from <= time && time < to) ?? {};
          return state ? { unit: `${id}[${name}]`, state: state.replace("earmarked", "free"), claim } : [];
        }),
      );

    for (const [index, { asked, islands }] of seen.entries()) {
      const shown = spansAt(whole, asked);
      for (const { id, units, claims } of islands) {
        for (const unit of units) {
          const holder = claims.find((claim) => claim.units.includes(unit));
          const isLapsed = holder?.state === "reserved" && asked >= Date.parse(holder.since) + MINUTE;
          expect(shown.find((each) => each.unit === `${id}[${unit}]`).claim).toBe(isLapsed ? undefined : holder?.id);
        }
      }
      if (index % 10 !== 5) continue;
      expect(holdersIn(await status(world.context, { time: asked }))).toEqual(holdersIn({ islands }));
      const { observed } = await timeline(world.context, { since: { time: asked } });
      for (const later of seen.slice(index))
        expect(spansAt(observed, later.asked)).toEqual(spansAt(whole, later.asked));
    }
  });
  await fc.assert(property, { numRuns: 6, endOnFailure: true });
});

test("a timeline and a usage that are kept and moved on are what a new reader makes", async () => {
  const property = fc.asyncProperty(moves, async (history) => {
    await play(history, async ({ context, now, openPlain }, _job, index) => {
      for (const since of [undefined, { time: now() - 6 * HOUR }]) {
        const live = await timeline(context, { since });
        if (index % 6 === 5) expect(await timeline(await openPlain(), { since })).toEqual(live);
      }
      const since = { time: now() - 24 * HOUR };
      const used = await usage(context, { since });
      if (index % 6 === 5) expect(await usage(await openPlain(), { since })).toEqual(used);
    });
  });
  await fc.assert(property, { numRuns: 2, endOnFailure: true });
});

test("a long log is read no further than an answer needs", async () => {
  const world = await newWorld();
  const { context } = world;
  for (const island of ISLANDS) await world.island(island, 4);
  await world.submit("first", { gpus: 1 });
  await world.onTask("first", cancel("no longer wanted"));
  // Its owner had not heard yet.
  await world.reserve("first", "west", 1);
  await world.release("first");
  for (let job = 0; job < 100; job++) {
    await world.run(`j${job}x`, "east", 1);
    await world.finish(`j${job}x`);
    world.pass(MINUTE);
  }
  await timeline(context);
  await world.run("last", "east", 1);

  const readAll = vi.spyOn(context.log.store, "readAll");
  async function pagesFor(ask) {
    readAll.mockClear();
    await ask();
    return readAll.mock.calls.filter(([{ after }]) => after < context.state.position).length;
  }
  expect(await pagesFor(() => all(history(context)))).toBeGreaterThan(3);
  expect(await pagesFor(() => timeline(context))).toBe(1);
  expect(await pagesFor(() => all(history(context, "west")))).toBe(0);
  // One page leads from the snapshot to the subject, and one goes through it.
  for (const id of ["task-first", "claim-first"]) expect(await pagesFor(() => all(history(context, id)))).toBe(2);
  const [late] = (await all(history(context, "task-first"))).slice(-1);
  expect(late).toMatchObject({ stream: "island-west", data: { claim: "claim-first" } });
  await expect(all(history(context, undefined, { position: 1e6 }))).rejects.toThrow("The log ends at");
});

test("every query names a claim after its task's submitter, and not after the account that holds it", async () => {
  const world = await newWorld();
  await world.island("east", 2);
  await world.run("a", "east", 2);
  await world.queue("b", { gpus: 2 });
  await world.measure("east", "idle", [0, 1]);
  world.pass(HOUR);
  const { context } = world;
  const { islands, waiting } = await status(context, { position: context.state.position });
  expect([islands[0].claims[0].user, waiting[0].reason]).toEqual(["trainer", expect.stringContaining("trainer holds")]);
  const answers = [await stranded(context), await why(context, "task-b"), await why(context, "east")];
  for (const answer of answers) expect(JSON.stringify(answer)).toContain("trainer");
  expect(JSON.stringify(answers)).not.toMatch(/(of|Ask) worker (?!on box)/);
});
