import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { hasUnits, mostInFlight, scale } from "./scaling.ts";
import { Throughput } from "./throughput.ts";

const replica = (state: string, more = {}) => ({ state, preemptible: false, inFlight: 0, since: 0, ...more });
const busy = (more = {}) => replica("ready", { inFlight: 8, ...more });
const borrowed = { preemptible: true };

const UNMEASURED = { startupMs: undefined, throughput: { isMeasured: false, msPerCase: 0 } };

/** A replica takes a minute to start, and does a case a second. */
const pool = (replicas, more = {}) => ({
  ...{ min: 1, max: 4, now: 0, left: 1000, failures: 0, lastEnd: undefined, others: "placed", mayBorrow: true },
  ...{ replicas, startupMs: 60_000, throughput: { isMeasured: true, msPerCase: 1000 }, ...more },
});

const ORDINARY = { kind: "add", preemptible: false };
const PREEMPTIBLE = { kind: "add", preemptible: true };

describe("a pool adds", () => {
  it.each([
    ["its first replica", pool([], { ...UNMEASURED, others: "waiting" }), ORDINARY],
    ["no second until the first has units", pool([replica("waiting")], { min: 2 }), undefined],
    ["ordinary replicas up to min", pool([replica("starting")], { ...UNMEASURED, min: 2, left: 2 }), ORDINARY],
    ["pre-emptible ones above it", pool([busy()]), PREEMPTIBLE],
    ["those one at a time", pool([busy(), replica("waiting", borrowed)]), undefined],
    ["none past max", pool([busy(), busy(borrowed)], { max: 2 }), undefined],
    ["none that it may not borrow", pool([busy()], { mayBorrow: false }), undefined],
    ["one that a user's limit does not count", pool([busy(), replica("waiting")], { min: 2 }), PREEMPTIBLE],
    ["none ahead of an ordinary one", pool([busy(), replica("asking")], { min: 2 }), undefined],
    ["more at once for a large run", pool([replica("starting")], UNMEASURED), PREEMPTIBLE],
    ["no more for a small one", pool([replica("starting")], { ...UNMEASURED, left: 200 }), undefined],
    ["none that would be ready too late", pool([busy()], { left: 60, min: 2 }), undefined],
    ["nothing ahead of another target's first", pool([busy()], { min: 4, others: "asking" }), undefined],
    ["only what it can give back while that one waits", pool([busy()], { min: 4, others: "waiting" }), PREEMPTIBLE],
    ["one in place of a pre-empted one", pool([busy()], { lastEnd: "preempted" }), PREEMPTIBLE],
    ["none beside one that is starting again", pool([replica("starting")], { left: 9 }), undefined],
    ["one if that is late", pool([replica("starting")], { left: 9, now: 200_000, lastEnd: "released" }), PREEMPTIBLE],
    ["none in place of a failed one", pool([busy()], { max: 2, failures: 1, lastEnd: "failed" }), undefined],
    ["none after the last has failed", pool([], { failures: 1, lastEnd: "failed" }), undefined],
    ["one if another host may do", pool([], { lastEnd: "failed", mayTryElsewhere: true }), ORDINARY],
    ["an ordinary one if all are gone", pool([replica("waiting", borrowed)], { lastEnd: "preempted" }), ORDINARY],
  ])("%s", (_, given, expected) => {
    expect(scale(given)).toEqual(expected);
  });
});

describe("a pool releases", () => {
  it.each([
    ["an idle replica once every case has started", [busy(borrowed), replica("ready")], { left: 8 }, 1],
    ["none that a retry will need", [busy(), replica("ready")], { left: 9 }, undefined],
    ["none while another may have died", [busy({ isInDoubt: true }), replica("ready")], { left: 8 }, undefined],
    ["one that is still starting then", [busy(), replica("starting", borrowed)], { left: 8 }, 1],
    ["one whose units would come too late", [busy(), replica("waiting", borrowed)], { left: 60 }, 1],
    ["a waiting one after the last has failed", [replica("waiting")], { failures: 1, lastEnd: "failed" }, 0],
    ["all at the end", [replica("stopping"), replica("asking")], { left: 0 }, 1],
  ])("%s", (_, replicas, more, index) => {
    expect(replicas.indexOf(scale(pool(replicas, more))?.replica)).toBe(index ?? -1);
  });
});

it.each([
  ["leaves a share for a replica that is starting", [replica("starting"), replica("waiting")], {}, undefined, 32],
  ["leaves none for one that is late", [replica("starting")], { now: 200_000 }, undefined, Infinity],
  ["keeps most of the work out of the servers' queues", [], {}, 2, 250],
  ["lets the servers have what they can work on", [], {}, 200, 800],
  ["does not apply to a target of one server", [], { max: 1 }, 2, Infinity],
])("the cap on calls in flight %s", (_, others, more, atOnce, expected) => {
  expect(mostInFlight(pool([busy(), ...others], more), { possible: 64, busy: atOnce })).toBe(expected);
});

/** A run in steps of time, on replicas of one slot each, whose units come free at the given times. */
function simulate({ cases, caseTicks, startupTicks, max, freeAt }) {
  const throughput = new Throughput();
  const starts = [];
  let [replicas, left, now, idleTicks, lastEnd, startupMs] = [[], cases, 0, 0, undefined, undefined];
  const count = (test) => replicas.filter(test).length;
  for (; left > 0; now++) {
    for (const each of replicas) {
      if (each.state === "starting" && now - each.since >= startupTicks)
        [each.state, startupMs] = ["ready", startupTicks];
      if (each.inFlight > 0 && now >= each.endsAt) {
        [each.inFlight, left] = [0, left - 1];
        throughput.addCase();
      }
    }
    for (const each of replicas) {
      if (each.state === "ready" && each.inFlight === 0 && count(({ inFlight }) => inFlight) < left)
        Object.assign(each, { inFlight: 1, endsAt: now + caseTicks });
    }
    throughput.update(
      now,
      count(({ state }) => state === "ready"),
      count(({ inFlight }) => inFlight),
    );
    const next = () => scale(pool(replicas, { now, left, max, lastEnd, startupMs, throughput }));
    for (let step = next(); step; step = next()) {
      if (step.kind === "release") {
        if (hasUnits(step.replica)) lastEnd = "released";
        replicas = replicas.filter((each) => each !== step.replica);
      } else replicas.push(replica("waiting", { preemptible: step.preemptible }));
    }
    const waiting = replicas.find(({ state }) => state === "waiting");
    if (waiting && now >= [0, ...freeAt][starts.length]) {
      Object.assign(waiting, { state: "starting", since: now });
      starts.push({ at: now, wasGuess: !throughput.isMeasured });
    }
    idleTicks += count(({ state, inFlight }) => state === "ready" && inFlight === 0);
  }
  return { ticks: now, starts, idleTicks, replicas };
}

it("over whole runs, starts nothing too late, leaves nothing idle, and uses the units that would help", () => {
  const run = fc.record({
    cases: fc.integer({ min: 1, max: 400 }),
    caseTicks: fc.integer({ min: 1, max: 5 }),
    startupTicks: fc.integer({ min: 10, max: 100 }),
    max: fc.integer({ min: 1, max: 8 }),
    freeAt: fc.array(fc.nat(600), { maxLength: 8 }).map((times) => times.toSorted((a, b) => a - b)),
  });
  fc.assert(
    fc.property(run, (given) => {
      const { startupTicks, caseTicks, max, freeAt } = given;
      const { ticks, starts, idleTicks, replicas } = simulate(given);
      expect(starts.filter(({ at, wasGuess }) => !wasGuess && at + startupTicks >= ticks)).toEqual([]);
      expect([idleTicks, replicas]).toEqual([0, []]);
      expect(starts.length).toBeLessThanOrEqual(max);
      const worthUsing = freeAt.filter((at) => Math.max(at, startupTicks) + 2 * startupTicks + 8 * caseTicks < ticks);
      expect(starts.length).toBeGreaterThanOrEqual(Math.min(max, 1 + worthUsing.length));
    }),
    { numRuns: 60 },
  );
});
