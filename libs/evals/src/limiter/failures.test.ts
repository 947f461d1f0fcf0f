import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { classifyResponse } from "../calls/index.ts";
import { Limiter } from "./limiter.ts";
import { OVERLOADED, SLOW_AND_FULL, simulate } from "./providers.fixture.ts";
import { settingsOf } from "./settings.ts";

const ANSWER = { kind: "answered" };
const error = (status, message = "No.", headers = {}) =>
  classifyResponse({ status, body: { error: { message } }, headers }, 0);

/** Runs numbered jobs against `respond`, which gets "probe" for a probe. An answer takes 100 ms, and an error 1 ms. */
function run(jobs, settings, respond, groupOf = () => "") {
  const limiter = new Limiter(settingsOf(settings));
  const target = limiter.addTarget();
  for (let job = 0; job < jobs; job++) limiter.add(target, job, { group: groupOf(job), canProbe: true });
  const seen = { answered: [], failed: [], errored: [], calls: 0, probes: 0, mostAttempts: 0, lowestLimit: Infinity };
  const flying = [];
  let now = 0;
  while (target.stopped === undefined) {
    for (let attempt = limiter.start(now); attempt; attempt = limiter.start(now)) {
      seen[attempt.isProbe ? "probes" : "calls"] += 1;
      const result = respond(attempt.isProbe ? "probe" : attempt.job, {
        ...seen,
        now,
        others: flying.length,
        group: groupOf(attempt.job),
      });
      flying.push({ attempt, result, at: now + (result.kind === "answered" ? 100 : 1) });
    }
    flying.sort((a, b) => a.at - b.at);
    const next = Math.min(limiter.wakeAt(), flying[0]?.at ?? Infinity);
    if (next === Infinity) break;
    now = next;
    if (flying[0]?.at !== now) continue;
    const { attempt, result } = flying.shift();
    if (limiter.finish(attempt, result, now).kind === "settled") {
      seen[{ answered: "answered", subject: "failed" }[result.kind] ?? "errored"].push(attempt.job);
      seen.mostAttempts = Math.max(seen.mostAttempts, attempt.number);
    }
    seen.failed.push(...limiter.explained(target).map(({ job }) => job));
    seen.lowestLimit = Math.min(seen.lowestLimit, limiter.limitOf(target, now).limit);
  }
  return { ...seen, ms: now, stopped: target.stopped, pending: limiter.stopTarget(target, "").length };
}

describe("overload", () => {
  it.each(Object.keys(OVERLOADED))("costs at most a tenth more than the ideal time: %s", (name) => {
    for (const seed of [1, 2, 3]) {
      const { slowdown, refusedShare, lost, early } = simulate(OVERLOADED[name], seed);
      expect({ lost, early }).toEqual({ lost: 0, early: 0 });
      expect(slowdown).toBeLessThanOrEqual(1.1);
      expect(refusedShare).toBeLessThanOrEqual(0.12);
    }
  });

  it("is recognised before a slow server's first answer", () => {
    expect(simulate(SLOW_AND_FULL, 1).lost).toBe(0);
  });

  it("is not read into a server that fails one call in three", () => {
    const flaky = (_, { calls }) => (calls % 3 === 0 ? error(500) : ANSWER);
    expect(run(300, { maxRetries: 20 }, flaky)).toMatchObject({ lowestLimit: 8, errored: [] });
  });

  it.each([500, 503])("is not kept up by one prompt that always gets a %i", (status) => {
    let lastAnswerAt = 0;
    const { errored, answered } = run(800, {}, (job, { now }) => {
      if (job === 20) return error(status);
      lastAnswerAt = now + 100;
      return ANSWER;
    });
    expect([errored, answered.length]).toEqual([[20], 799]);
    expect(lastAnswerAt).toBeLessThanOrEqual(1.05 * 10_000);
  });

  it("loses no prompt that passes only when it is alone", () => {
    const respond = (job, { others }) => (job % 100 === 0 && others > 0 ? error(500, "Out of memory") : ANSWER);
    expect(run(3000, {}, respond)).toMatchObject({ errored: [], pending: 0 });
  });

  it("uses up a lone job's retries", () => {
    expect(run(1, { maxRetries: 2 }, () => error(503))).toMatchObject({ calls: 3, errored: [0] });
  });
});

describe("a model that is loading", () => {
  const loadsUntil =
    (ms) =>
    (_, { now }) =>
      now < ms ? error(503, "Loading model") : ANSWER;

  it("is waited for, at no cost in retries or in the limit", () => {
    const result = run(100, { maxRetries: 0 }, loadsUntil(200_000));
    expect(result).toMatchObject({ errored: [], mostAttempts: 1, lowestLimit: 8, stopped: undefined });
    expect(result.ms).toBeLessThan(202_000);
  });

  it("is given up in the end, with its cases pending", () => {
    expect(run(100, {}, loadsUntil(Infinity))).toMatchObject({
      errored: [],
      stopped: expect.stringMatching(/Loading/),
    });
  });
});

describe("a rejected call", () => {
  const situations = [1, 8].flatMap((global) => [1, 2, 60].map((jobs) => ({ global, jobs })));

  it.each(situations)(
    "stops the target after one wave if every call is: $jobs jobs, $global at once",
    ({ global, jobs }) => {
      for (const status of [400, 401, 403, 404, 422, 501]) {
        const result = run(jobs, { global }, () => error(status));
        expect(result).toMatchObject({ failed: [], errored: [], pending: jobs, stopped: `HTTP ${status}: No.` });
        expect(result.calls).toBeLessThanOrEqual(Math.max(global, 3));
        expect(result.probes).toBeLessThanOrEqual(1);
      }
    },
  );

  it("fails once if only some prompts are, wherever they come", () => {
    const flags = fc.array(fc.boolean(), { minLength: 1, maxLength: 40, size: "max" });
    const statuses = fc.constantFrom(400, 403, 422, 451, 501);
    fc.assert(
      fc.property(fc.nat(20), flags, fc.integer({ min: 1, max: 12 }), statuses, (first, rest, global, status) => {
        const flagged = [...Array(first).fill(true), ...rest];
        const result = run(flagged.length, { global }, (job) => (flagged[job] ? error(status) : ANSWER));
        expect(result).toMatchObject({ calls: flagged.length, stopped: undefined, pending: 0 });
        expect(result.failed.toSorted((a, b) => a - b)).toEqual([...flagged.keys()].filter((job) => flagged[job]));
      }),
      { seed: 1 },
    );
  });

  it.each([401, 403, 400])("with a %i does not slow the other prompts, or need a probe", (status) => {
    const result = run(400, {}, (job) => (job % 5 === 1 ? error(status) : ANSWER));
    expect(result).toMatchObject({ probes: 0, lowestLimit: 8, stopped: undefined });
    expect(result.ms).toBeLessThan(1.05 * ((320 / 8) * 100));
  });

  it.each([20, 58])("fails no case when access ends at call %i", (last) => {
    const result = run(60, {}, (_, { calls, probes }) => (calls + probes > last ? error(403) : ANSWER));
    expect(result).toMatchObject({ failed: [], pending: 60 - last, stopped: "HTTP 403: No." });
  });

  it("is not explained by an answer under other settings", () => {
    const respond = (_, { group }) => (group === "hot" ? error(400) : ANSWER);
    const result = run(60, {}, respond, (job) => (job % 2 ? "hot" : "cold"));
    expect(result).toMatchObject({ failed: [], stopped: "HTTP 400: No." });
  });

  it("has its probe retried through an outage", () => {
    const respond = (job, { probes }) => (job !== "probe" ? error(400) : probes < 3 ? error(502) : ANSWER);
    expect(run(1, {}, respond)).toMatchObject({ failed: [0], probes: 3 });
  });
});

it("does not retry when the server asks for that, and retries Ollama's 499", () => {
  expect(run(1, {}, () => error(500, "No.", { "x-should-retry": "false" }))).toMatchObject({ calls: 1, errored: [0] });
  expect(run(1, {}, (_, { calls }) => (calls === 1 ? error(499) : ANSWER)).answered).toEqual([0]);
});

it("spends a day's allowance at full speed", () => {
  const allowance = (calls) => ({ of: "requests", limit: 1000, remaining: 70 - calls, fullInMs: 80_000_000 });
  expect(run(60, { global: 32 }, (_, { calls }) => ({ ...ANSWER, allowances: [allowance(calls)] })).ms).toBe(200);
});

it("a call whose server was withdrawn goes again, with no attempt or retry used up", () => {
  const respond = (_, { calls }) => (calls <= 20 ? { kind: "withdrawn" } : ANSWER);
  expect(run(4, { maxRetries: 0 }, respond)).toMatchObject({ answered: { length: 4 }, calls: 24, mostAttempts: 1 });
});
