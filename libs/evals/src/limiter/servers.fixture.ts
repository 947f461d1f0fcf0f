// Model servers that batch continuously and never refuse, in virtual time.
import { Limiter } from "./limiter.ts";
import { seeded } from "./providers.fixture.ts";
import { settingsOf, traitsOf } from "./settings.ts";

const TOKENS = 100;

/**
 * A server's shape says how many calls it works on at once, and how fast each then goes, from 0 to 1.
 * `size` is the number of calls at which it is saturated.
 */
export const SHAPES = {
  queues: (size) => ({ slots: size, speed: () => 1 }),
  shares: (size) => ({ slots: Infinity, speed: (busy) => Math.min(1, size / busy) }),
  /** As on a GPU, each call in the batch slows every step a little. */
  "slows and queues": (size) => ({ slots: size, speed: (busy) => 1 / (1 + (3 * busy) / size) }),
  slows: (size) => ({ slots: 4 * size, speed: (busy) => 1 / (1 + (4 * busy) / size) }),
  /** As when a full cache makes it compute prompts again. */
  thrashes: (size) => ({ slots: Infinity, speed: (busy) => Math.min(1, (size / busy) ** 1.25) }),
};

function placeOf(call, running) {
  let [low, high] = [0, running.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (running[middle].end > call.end) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `answerMs` is the mean time of an answer at full speed, and `spread` the deviation of its logarithm. */
export function simulateServer(scenario, concurrency, seed) {
  const {
    shape,
    size,
    answerMs = 1000,
    spread = 0.5,
    seconds = 30,
    timeoutMs = 600_000,
    statesTokens = true,
    quickFirst = 0,
  } = scenario;
  const random = seeded(seed);
  const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const phases = [{ at: 0, size }, ...(scenario.changes ?? [])];
  const limiter = new Limiter(settingsOf(concurrency));
  const target = limiter.addTarget(undefined, traitsOf({ timeoutMs }));
  const cases = phases.reduce((sum, { at, size, servers = 1 }, index) => {
    const { slots, speed } = SHAPES[shape](size);
    const busy = Math.min(slots, Number.isFinite(slots) ? slots : size);
    return sum + (servers * busy * speed(busy) * ((phases[index + 1]?.at ?? seconds * 1000) - at)) / answerMs;
  }, 0);
  for (let job = 0; job < quickFirst; job++) limiter.add(target, { length: 0.01 });
  for (let job = 0; job < cases; job++) {
    limiter.add(target, { length: Math.min(scenario.longest ?? 8, Math.exp(spread * normal() - spread ** 2 / 2)) });
  }

  const seen = { answered: 0, timedOut: 0, mostInFlight: 0, limits: [] };
  /** In the order sent. Those before `oldest` have ended, and those from `queued` on wait for a slot. */
  const calls = [];
  let [oldest, queued] = [0, 0];
  /** Soonest last. Each ends when `progress`, which all share, reaches its `end`. */
  const running = [];
  let [now, progress, readUntil, server] = [0, 0, 0, undefined];
  const end = (call, result) => {
    call.hasEnded = true;
    while (calls[oldest]?.hasEnded) oldest += 1;
    queued = Math.max(queued, oldest);
    if (call.end !== undefined) running.splice(running.lastIndexOf(call), 1);
    limiter.finish(call.attempt, result, now);
  };

  for (;;) {
    if (phases[0]?.at <= now) {
      const { size, servers = 1 } = phases.shift();
      server = { ...SHAPES[shape](size * servers), size: size * servers };
      limiter.setServers(target, servers);
    }
    for (let attempt = limiter.start(now); attempt; attempt = limiter.start(now)) {
      calls.push({ attempt, deadline: now + timeoutMs, end: undefined, hasEnded: false });
    }
    while (queued < calls.length && running.length < server.slots) {
      const call = calls[queued++];
      // A few tokens' time goes on the prompt, and a burst of prompts is read in turn.
      readUntil = Math.max(readUntil, now) + (0.2 * answerMs) / server.size;
      call.firstTokenMs = readUntil - call.attempt.ticket.at + (3 * answerMs) / TOKENS;
      call.end = progress + call.attempt.job.length * answerMs;
      running.splice(placeOf(call, running), 0, call);
    }
    const current = limiter.limitOf(target, now);
    if (current.limit !== seen.limits.at(-1)?.limit) seen.limits.push({ ...current, at: now });
    seen.mostInFlight = Math.max(seen.mostInFlight, limiter.inFlight);

    const deadline = calls[oldest]?.deadline ?? Infinity;
    const speed = server.speed(running.length);
    const answerAt = running.length > 0 ? now + (running.at(-1).end - progress) / speed : Infinity;
    const next = Math.min(answerAt, deadline, limiter.wakeAt());
    if (next === Infinity) return { ...seen, ms: now, lost: Math.ceil(cases) + quickFirst - seen.answered };
    const until = Math.min(next, phases[0]?.at ?? Infinity);
    progress += (until - now) * speed;
    now = until;
    if (now === answerAt) {
      const call = running.at(-1);
      seen.answered += 1;
      end(call, {
        kind: "answered",
        firstTokenMs: scenario.streams ? Math.min(call.firstTokenMs, now - call.attempt.ticket.at) : undefined,
        work: statesTokens ? Math.ceil(call.attempt.job.length * TOKENS) : undefined,
      });
    } else if (now === deadline) {
      seen.timedOut += 1;
      end(calls[oldest], { kind: "infrastructure", message: "Timed out." });
    }
  }
}

/** The automatic limit against the best of the fixed ones that time out no call that it does not. */
export function againstBestFixed(scenario, seed) {
  const automatic = simulateServer(scenario, { auto: true }, seed);
  const sizes = [scenario, ...(scenario.changes ?? [])].map(({ size, servers = 1 }) => size * servers);
  const levels = new Set(sizes.flatMap((size) => [size, Math.min(4 * size, 1024)]));
  const fixed = [...levels].map((global) => simulateServer(scenario, { global }, seed));
  const fewest = Math.min(...fixed.map(({ timedOut }) => timedOut));
  const bestMs = Math.min(...fixed.filter(({ timedOut }) => timedOut === fewest).map(({ ms }) => ms));
  return { ...automatic, slowdown: automatic.ms / bestMs, needlessTimeouts: Math.max(0, automatic.timedOut - fewest) };
}
