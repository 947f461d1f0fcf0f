// Providers of many kinds, and a network, in virtual time.
import { classifyResponse } from "../calls/index.ts";
import { Limiter } from "./limiter.ts";
import { settingsOf } from "./settings.ts";

export function seeded(seed) {
  let state = seed * 7919 + 1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
}

const valueAt = (value, now) => (typeof value === "function" ? value(now) : value);

const RATE_LIMIT = { kind: "rate-limited", message: "429" };
const failure = (status, message) => classifyResponse({ status, body: { error: { message } }, headers: {} }, 0);

const WAITS = { none: () => undefined, exact: (ms) => Math.ceil(ms), seconds: (ms) => Math.ceil(ms / 1000) * 1000 };

// A gate takes a call and returns nothing, or refuses it and returns how long it would have to wait.
const cap = (most) => () => (now, _cost, busy) => (busy < valueAt(most, now) ? undefined : 1);

const bucket = (perSecond, burst) => () => {
  let level = burst;
  let filledAt = 0;
  const gate = (now, cost) => {
    const rate = valueAt(perSecond, now) / 1000;
    level = Math.min(burst, level + (now - filledAt) * rate);
    filledAt = now;
    if (level < cost) return (cost - level) / rate;
    level -= cost;
    return undefined;
  };
  gate.allowance = (now) => ({
    limit: burst,
    remaining: Math.floor(level),
    fullInMs: ((burst - level) / valueAt(perSecond, now)) * 1000,
  });
  return gate;
};

const fixedWindow = (most, windowMs) => () => {
  const used = new Map();
  return (now) => {
    const window = Math.floor(now / windowMs);
    if ((used.get(window) ?? 0) >= valueAt(most, now)) return (window + 1) * windowMs - now;
    used.set(window, (used.get(window) ?? 0) + 1);
    return undefined;
  };
};

const slidingWindow = (most, windowMs) => () => {
  const taken = [];
  return (now) => {
    const freeAt = (taken.at(-most) ?? -Infinity) + windowMs;
    if (now < freeAt) return freeAt - now;
    taken.push(now);
    return undefined;
  };
};

const outage = (from, to, gate) => () => {
  const inner = gate();
  return (now, ...rest) => (now >= from && now < to ? to - now : inner(now, ...rest));
};

function workload({ cases = 1000, latencyMs = 100, noise = 0, tokens }, random) {
  const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  return Array.from({ length: cases }, () => ({
    latency: latencyMs * Math.exp(noise * normal() - noise ** 2 / 2),
    cost: tokens ? Math.round(tokens * (0.2 + 1.6 * random())) : 1,
  }));
}

/** The time taken by a client that knows the provider's mind, and sends each call the moment it would be taken. */
function idealMs(jobs, gate, global) {
  let ends = [];
  let now = 0;
  for (const { latency, cost } of jobs) {
    for (; ; now += 0.5) {
      ends = ends.filter((end) => end > now);
      if (ends.length < global && gate(now, cost, ends.length) === undefined) break;
    }
    ends.push(now + latency);
  }
  return Math.max(...ends);
}

/** Runs the limiter in virtual time against one provider, over a network with jitter and timers that fire late. */
export function simulate(provider, seed) {
  const { global = 32, wait = "none", headers, tokens, transitMs = 0.5, refusal = RATE_LIMIT, failsAll } = provider;
  const random = seeded(seed);
  const jobs = workload(provider, random);
  const limiter = new Limiter(settingsOf(provider.auto ? { auto: true } : { global }));
  const target = limiter.addTarget();
  for (const job of jobs) limiter.add(target, job);
  const gate = provider.gate();
  const tally = { calls: 0, refused: 0, answered: 0, early: 0 };
  const agenda = [];
  let now = 0;
  const serving = new Set();
  const after = (ms, action) =>
    agenda.splice(agenda.findLastIndex(({ at }) => at > now + ms) + 1, 0, { at: now + ms, action });
  const transit = () => transitMs * (0.5 + random());

  const arrive = (attempt) => {
    const { job } = attempt;
    const waitMs = gate(now, job.cost, serving.size);
    const reply = (result) => after(transit(), () => limiter.finish(attempt, result, now));
    if (waitMs !== undefined) {
      const retryAfterMs = WAITS[wait](waitMs);
      tally.refused += 1;
      job.notBefore = now + (retryAfterMs ?? 0);
      for (const other of failsAll ? serving : []) {
        serving.delete(other);
        tally.refused += 1;
        other(refusal);
      }
      return reply({ ...refusal, retryAfterMs });
    }
    const allowances = headers ? [{ of: tokens ? "tokens" : "requests", ...gate.allowance(now) }] : [];
    serving.add(reply);
    return after(job.latency, () => {
      if (!serving.delete(reply)) return;
      tally.answered += 1;
      reply({ kind: "answered", tokens: job.cost, allowances });
    });
  };

  for (;;) {
    for (let attempt = limiter.start(now); attempt; attempt = limiter.start(now)) {
      tally.calls += 1;
      if (now < attempt.job.notBefore) tally.early += 1;
      after(transit(), arrive.bind(null, attempt));
    }
    const wakeAt = limiter.wakeAt() + random();
    if (wakeAt === Infinity && agenda.length === 0) break;
    const next = wakeAt < (agenda.at(-1)?.at ?? Infinity) ? { at: wakeAt } : agenda.pop();
    now = next.at;
    next.action?.();
  }
  return {
    slowdown: now / idealMs(jobs, provider.gate(), global),
    refusedShare: tally.refused / tally.calls,
    lost: jobs.length - tally.answered,
    early: tally.early,
  };
}

const step = (at, before, after) => (now) => (now < at ? before : after);

export const movingCap = (at, before, after) => ({ gate: cap(step(at, before, after)) });

export const PROVIDERS = {
  "8 at once": { gate: cap(8) },
  "1 at once": { gate: cap(1) },
  "3 at once, noisy": { gate: cap(3), noise: 0.6 },
  "20 at once, noisy and far away": { gate: cap(20), latencyMs: 2000, noise: 0.6, transitMs: 30, cases: 2000 },
  "8 at once, with Retry-After": { gate: cap(8), wait: "seconds" },
  "8 at once, then 3": { gate: cap(step(5000, 8, 3)) },
  "4 at once, then 16": { gate: cap(step(8000, 4, 16)) },
  "16 at once, then 4, noisy": { gate: cap(step(3000, 16, 4)), noise: 0.4 },
  "50 a second, with Retry-After": { gate: bucket(50, 10), wait: "seconds" },
  "50 a second, with exact waits": { gate: bucket(50, 10), wait: "exact" },
  "50 a second, bare": { gate: bucket(50, 10) },
  "37 a second, noisy": { gate: bucket(37, 5), wait: "seconds", noise: 0.6 },
  "40 a second, slow replies": { gate: bucket(40, 10), wait: "seconds", latencyMs: 600 },
  "15 a second, no burst": { gate: bucket(15, 1) },
  "120 a second, fast replies": { gate: bucket(120, 20), latencyMs: 10, cases: 3000 },
  "30 a minute": { gate: bucket(0.5, 3), wait: "seconds", latencyMs: 800, noise: 0.4, cases: 400 },
  "500 a minute, all at once if need be": {
    gate: bucket(500 / 60, 500),
    wait: "exact",
    latencyMs: 1000,
    noise: 0.5,
    cases: 2000,
  },
  "5 a second, slow and noisy": { gate: bucket(5, 5), latencyMs: 4000, noise: 0.5, transitMs: 30 },
  "50 a second, then 15": { gate: bucket(step(8000, 50, 15), 10), wait: "seconds" },
  "20 a second, then 80": { gate: bucket(step(15_000, 20, 80), 10), wait: "seconds" },
  "20,000 tokens a second": { gate: bucket(20_000, 10_000), tokens: 500, wait: "seconds", noise: 0.3 },
  "6,000 tokens a second, small burst": { gate: bucket(6000, 2000), tokens: 300 },
  "tokens, with headers": {
    gate: bucket(5000, 30_000),
    tokens: 500,
    wait: "exact",
    headers: true,
    latencyMs: 1000,
    noise: 0.4,
  },
  "40 in each second": { gate: fixedWindow(40, 1000), wait: "seconds" },
  "10 in each second": { gate: fixedWindow(10, 1000), wait: "seconds" },
  "100 in each second, bare": { gate: fixedWindow(100, 1000), cases: 3000 },
  "50 in any second": { gate: slidingWindow(50, 1000), wait: "seconds" },
  "20 in any second, noisy": { gate: slidingWindow(20, 1000), wait: "exact", noise: 0.5 },
  "60 in any minute": { gate: slidingWindow(60, 60_000), wait: "seconds", latencyMs: 1500, noise: 0.4, cases: 630 },
  "40 in each second, then 25": { gate: fixedWindow(step(8000, 40, 25), 1000), wait: "seconds" },
  "25 in each second, then 50": { gate: fixedWindow(step(8000, 25, 50), 1000), wait: "seconds", cases: 2000 },
  "2 a second, burst 20": { gate: bucket(2, 20), wait: "seconds" },
  "4 a second, burst 40, bare": { gate: bucket(4, 40) },
  "200 in each 10 seconds": { gate: fixedWindow(200, 10_000), wait: "seconds", cases: 2100 },
  "8 at once, away for 5 seconds": { gate: outage(4000, 9000, cap(8)), cases: 3000 },
  "50 a second, away for 5 seconds": { gate: outage(4000, 9000, bucket(50, 10)), wait: "seconds", cases: 2000 },
};

const [QUEUE_FULL, CONTEXT_FULL] = [failure(503, "Full."), failure(500, "Context size has been exceeded.")];

export const OVERLOADED = {
  "8 at once, then 503": { gate: cap(8), refusal: QUEUE_FULL },
  "1 at once, then 503": { gate: cap(1), refusal: QUEUE_FULL },
  "3 at once, noisy, then 503": { gate: cap(3), noise: 0.6, refusal: QUEUE_FULL },
  "8 at once, then 503 with Retry-After": { gate: cap(8), wait: "seconds", refusal: QUEUE_FULL },
  "4 at once and later 16, then 503": { gate: cap(step(8000, 4, 16)), refusal: QUEUE_FULL },
  "16 at once and later 6, then 503": { gate: cap(step(3000, 16, 6)), refusal: QUEUE_FULL },
  "8 at once, then a full context": { gate: cap(8), refusal: CONTEXT_FULL },
  "8 at once, then a bare 500": { gate: cap(8), refusal: failure(500, "Oops.") },
  "1 at once, or all fail": { gate: cap(1), refusal: CONTEXT_FULL, failsAll: true },
  "2 at once, or all fail": { gate: cap(2), refusal: CONTEXT_FULL, failsAll: true },
  "6 at once, noisy, or all fail": { gate: cap(6), noise: 0.4, refusal: CONTEXT_FULL, failsAll: true },
  "8 at once, or all fail": { gate: cap(8), refusal: CONTEXT_FULL, failsAll: true },
};

/** Its first answer comes after a job's retries would have run out. */
export const SLOW_AND_FULL = { gate: cap(4), latencyMs: 10_000, cases: 40, refusal: failure(502, "Bad gateway") };
