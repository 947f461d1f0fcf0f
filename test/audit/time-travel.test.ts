import { stranded, timeline, usage, why, whyUnits } from "@tenure/runtime/audit";
import { fleetProjection } from "@tenure/runtime/core";
import { history, status, taskDetail, tasks } from "@tenure/runtime/queries";
import { cancel, remove, retry } from "@tenure/workflow";
import fc from "fast-check";
import { expect, test } from "vitest";
import { event, MINUTE, newWorld, START } from "./world.ts";

// Short histories then cross several snapshots.
Object.assign(fleetProjection, { snapshotEvery: 8 });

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

async function everyAnswer(context, job, at = undefined) {
  const since = { time: START + 60 * MINUTE };
  const queries = {
    status: () => status(context, at),
    tasks: () => tasks(context, at),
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

test("at any position, each query says what it said then, and what a plain fold from the start says", async () => {
  const property = fc.asyncProperty(moves, fc.nat(12), async (history, offset) => {
    const asked = [];
    const world = await play(history, async ({ context }, job, index) => {
      if (index % 13 !== offset) return;
      asked.push({ job, live: await everyAnswer(context, job), position: context.fleet.position });
      context.fleet.save();
    });
    const plain = await world.openPlain();
    for (const { job, live, position } of asked) {
      const past = await everyAnswer(world.context, job, { position });
      expect(JSON.stringify(past)).not.toContain("observed");
      expect(withoutObserved(past)).toEqual(withoutObserved(live));
      expect(await everyAnswer(plain, job, { position })).toEqual(past);
    }
  });
  await fc.assert(property, { numRuns: 5, endOnFailure: true });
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
      expect((await status(world.context, { time: asked })).islands).toEqual(islands);
      const { observed } = await timeline(world.context, { since: { time: asked } });
      for (const later of seen.slice(index))
        expect(spansAt(observed, later.asked)).toEqual(spansAt(whole, later.asked));
    }
  });
  await fc.assert(property, { numRuns: 6, endOnFailure: true });
});
