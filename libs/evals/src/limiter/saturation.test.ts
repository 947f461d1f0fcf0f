import { describe, expect, it } from "vitest";
import { mergePacing } from "../plan/index.ts";
import { Limiter } from "./limiter.ts";
import { isWorthRecording } from "./provider.ts";
import { OVERLOADED, PROVIDERS, simulate } from "./providers.fixture.ts";
import { againstBestFixed, simulateServer } from "./servers.fixture.ts";
import { settingsOf, traitsOf } from "./settings.ts";

const SERVED = { kind: "api", serve: {} };
const HOSTED = { kind: "api" };
const AUTO = { auto: true };

/** The calls in flight to each target, once each has answered many at once, in no time. */
function callsInFlight(concurrency, specs) {
  const limiter = new Limiter(settingsOf(concurrency));
  const targets = specs.map((spec) => limiter.addTarget(spec.serve ? "ours" : "theirs", traitsOf(spec)));
  for (const target of targets) for (let job = 0; job < 5000; job++) limiter.add(target, job);
  let flying = [];
  for (let now = 0; now < 400; now += 100) {
    const ending = flying;
    flying = [];
    for (const attempt of [undefined, ...ending]) {
      if (attempt) limiter.finish(attempt, { kind: "answered" }, now);
      for (let next = limiter.start(now); next; next = limiter.start(now)) flying.push(next);
    }
  }
  expect(limiter.inFlight).toBeLessThanOrEqual(limiter.capacity);
  return targets.map(({ inFlight }) => inFlight);
}

describe("automatic concurrency", () => {
  it.each([
    ["is the default for a served target alone", {}, [1024, 8]],
    ["is for every provider under `auto`", AUTO, [1024, 1024]],
    ["gives way to a global number", { global: 6 }, [3, 3]],
    ["gives way to a provider's number", { providers: { ours: 20 } }, [20, 8]],
    ["gives way to a number for all providers", { auto: true, defaultPerProvider: 5 }, [5, 5]],
    ["is no default under fixed limits", { adaptive: false }, [4, 4]],
  ])("%s", (_, concurrency, expected) => {
    expect(callsInFlight(concurrency, [SERVED, HOSTED])).toEqual(expected);
  });

  it("is found for each variant of a served target, and starts few processes", () => {
    const variants = ["a", "b"].map((step) => ({ ...SERVED, when: { step } }));
    expect(callsInFlight(AUTO, [...variants, { kind: "command" }])).toEqual([1024, 1024, 64]);
  });

  it("and a number replace each other in a resume", () => {
    const merged = (a, b) => mergePacing({ concurrency: a }, { concurrency: b }).concurrency;
    expect(merged({ global: 4 }, AUTO)).toEqual({ auto: true, providers: {} });
    expect(merged(AUTO, { global: 4 })).toEqual({ global: 4, providers: {} });
    expect(merged(AUTO, { global: undefined })).toEqual({ auto: true, providers: {} });
  });
});

describe("against a server that never refuses", () => {
  const servers = ["queues", "shares", "slows and queues", "slows"].flatMap((shape) =>
    [0.01, 0.5, 1.2].flatMap((spread) => [4, 24].map((size) => ({ shape, size, spread }))),
  );

  it.each([...servers, { shape: "queues", size: 512, spread: 0.5, seconds: 10, answerMs: 400 }])(
    "takes at most 1.1 times the best fixed limit: $shape at $size, spread $spread",
    (server) => {
      const slowdowns = (server.size > 24 ? [1] : [1, 2]).map((seed) => againstBestFixed(server, seed).slowdown);
      expect(slowdowns.reduce((a, b) => a + b) / slowdowns.length).toBeLessThanOrEqual(1.1);
    },
  );

  it.each(["queues", "shares", "thrashes"])("settles near the size of one that %s", (shape) => {
    const { limits } = simulateServer({ shape, size: 16, seconds: 600 }, AUTO, 1);
    expect(limits.at(-1).limit).toBeGreaterThanOrEqual(8);
    expect(limits.at(-1).limit).toBeLessThanOrEqual(64);
  });

  it.each([0.01, 1.2])("sees a queue in streamed answers within seconds, at spread %d", (spread) => {
    const { limits, slowdown } = againstBestFixed({ shape: "slows and queues", size: 16, spread, streams: true }, 1);
    expect(limits.findLast(({ at }) => at < 25_000).limit).toBeLessThanOrEqual(3 * 16);
    expect(slowdown).toBeLessThanOrEqual(1.1);
  });

  it("is not held low for long by first answers that are unlike the rest", () => {
    const server = { shape: "queues", size: 32, quickFirst: 4, statesTokens: false, seconds: 300 };
    expect(againstBestFixed(server, 1).slowdown).toBeLessThanOrEqual(1.1);
  });

  it("changes its limit often, but few changes are worth an event", () => {
    const { limits } = simulateServer({ shape: "queues", size: 16, streams: true, seconds: 300 }, AUTO, 1);
    const recorded = [limits[0]];
    for (const now of limits)
      if (isWorthRecording(now, recorded.at(-1), now.at - recorded.at(-1).at)) recorded.push(now);
    expect(limits.length).toBeGreaterThan(200);
    expect(recorded.length).toBeLessThan(20);
  });

  it.each([
    ["grows", { size: 4, changes: [{ at: 200_000, size: 64 }] }],
    ["shrinks", { size: 32, changes: [{ at: 50_000, size: 2 }] }],
    [
      "comes and goes with replicas",
      { size: 4, changes: [8, 3].map((servers, n) => ({ at: 60_000 * (n + 1), size: 4, servers })) },
    ],
  ])("follows a capacity that %s", (_, server) => {
    const { slowdown, timedOut } = againstBestFixed({ shape: "queues", seconds: 240, ...server }, 1);
    expect(timedOut).toBe(0);
    expect(slowdown).toBeLessThanOrEqual(1.1);
  });

  it.each([
    { shape: "queues", size: 1, timeoutMs: 4000, spread: 0.01 },
    { shape: "queues", size: 2, timeoutMs: 3000, spread: 0.01 },
    { shape: "queues", size: 4, timeoutMs: 6000, spread: 0.3 },
    { shape: "shares", size: 4, timeoutMs: 4000, spread: 0.1 },
    { shape: "shares", size: 16, timeoutMs: 15_000, spread: 0.5 },
    { shape: "queues", size: 1, answerMs: 40_000, seconds: 4000, spread: 0.3 },
    { shape: "slows", size: 64, answerMs: 60_000, seconds: 3000, spread: 0.3 },
  ])("times out no call: %j", (server) => {
    for (const seed of [1, 2, 3]) expect(simulateServer({ seconds: 60, ...server }, AUTO, seed).timedOut).toBe(0);
  });

  it("does not starve a server for the sake of calls that would time out alone", () => {
    const server = { shape: "queues", size: 16, spread: 1, timeoutMs: 6000, seconds: 200 };
    expect(simulateServer(server, AUTO, 1).ms).toBeLessThan(1.15 * simulateServer(server, { global: 16 }, 1).ms);
  });
});

describe("against a provider that refuses", () => {
  const names = [
    ...["1 at once", "3 at once, noisy", "4 at once, then 16", "50 a second, with Retry-After", "tokens, with headers"],
    "60 in any minute",
    ...["8 at once, then 503", "8 at once, then a bare 500", "2 at once, or all fail", "6 at once, noisy, or all fail"],
  ];

  it.each(names)("loses no case and little time: %s", (name) => {
    const { slowdown, refusedShare, lost, early } = simulate(
      { ...(PROVIDERS[name] ?? OVERLOADED[name]), auto: true },
      1,
    );
    expect({ lost, early }).toEqual({ lost: 0, early: 0 });
    expect(slowdown).toBeLessThanOrEqual(1.15);
    expect(refusedShare).toBeLessThanOrEqual(0.15);
  });
});
