import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Queue } from "../limiter/queue.ts";
import { Router } from "./router.ts";

const asking = (content: string) => [{ role: "user", content }];
const shots = (subject: number) => `${subject}: ${"An example. ".repeat(100)}`;

function routerOf(servers: number) {
  const router = new Router<number>();
  return { router, backends: Array.from({ length: servers }, (_, server) => router.add(server)) };
}

/** Keeps `servers × each` calls in flight and four times as many waiting, as a run does. `ends` picks the call that ends next. */
function route(prompts: string[], servers: number, each: number, ends: number[]) {
  const { router, backends } = routerOf(servers);
  const queue = new Queue();
  const [inFlight, sent] = [[], []];
  let [read, widestGap] = [0, 0];
  while (sent.length < prompts.length) {
    for (; read < Math.min(prompts.length, sent.length + 4 * servers * each); read++)
      queue.push({ text: prompts[read], prompt: router.read(asking(prompts[read])) });
    if (inFlight.length === servers * each)
      router.finish(inFlight.splice(ends[sent.length % ends.length] % inFlight.length, 1)[0], false);
    const { text, prompt } = queue.take(0, (call) => router.keepsPrefix(call.prompt));
    inFlight.push(router.start(prompt));
    sent.push({ text, server: inFlight.at(-1).server });
    const loads = backends.map((backend) => backend.inFlight);
    widestGap = Math.max(widestGap, Math.max(...loads) - Math.min(...loads));
  }
  return { sent, widestGap };
}

/** The share of calls that go where the last call of their subject went. */
function stayed(sent, subjectOf) {
  const last = new Map();
  const stays = sent.filter(({ text, server }) => {
    const before = last.get(subjectOf(text)) ?? server;
    last.set(subjectOf(text), server);
    return before === server;
  });
  return stays.length / sent.length;
}

const draws = (length: number, max: number) =>
  fc.array(fc.noBias(fc.integer({ min: 0, max })), { minLength: length, maxLength: length });

describe("the router", () => {
  it("keeps the load even when every prompt shares one prefix", () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 8 }),
        fc.integer({ min: 1, max: 7 }),
        draws(97, 999),
        (servers, each, ends) => {
          const prompts = Array.from({ length: 300 }, (_, index) => shots(0) + index);
          expect(route(prompts, servers, each, ends).widestGap).toBeLessThanOrEqual(1);
        },
      ),
      { numRuns: 20 },
    );
  });

  it.each([
    ["in any order", ""],
    ["behind a long preamble that all share", "Be brief. ".repeat(100)],
  ])("keeps each subject's examples on one replica, %s", (_, preamble) => {
    fc.assert(
      fc.property(draws(800, 11), draws(97, 999), (subjects, ends) => {
        const prompts = subjects.map((subject, index) => preamble + shots(subject) + index);
        const { sent, widestGap } = route(prompts, 4, 4, ends);
        expect(stayed(sent, (text) => Number.parseInt(text.slice(preamble.length), 10))).toBeGreaterThan(0.85);
        expect(widestGap).toBeLessThanOrEqual(1);
      }),
      { numRuns: 5 },
    );
  });

  it("takes no notice of a short prefix", () => {
    const { router } = routerOf(2);
    const servers = [1, 2, 3, 4].map((n) => {
      const backend = router.start(router.read(asking(`What is ${n}?`)));
      router.finish(backend, false);
      return backend.server;
    });
    expect(servers).toEqual([0, 1, 0, 1]);
  });

  it("gives the prefixes of a lost replica to the others", () => {
    const { router, backends } = routerOf(2);
    const [first, second] = [1, 2].map((n) => router.read(asking(shots(0) + n)));
    router.finish(router.start(first), false);
    router.remove(backends[0]);
    expect(router.start(second).server).toBe(1);
    router.remove(backends[1]);
    expect(router.start(second)).toBeUndefined();
  });

  it("keeps other calls off a replica that one call has to itself", () => {
    const { router } = routerOf(2);
    const prompt = router.read(asking(shots(0)));
    router.read(asking(shots(0)));
    const busy = router.start(prompt);
    expect(router.startAlone((server) => server === 1)).toBeUndefined();
    router.finish(busy, false);
    const alone = router.startAlone(() => true);
    expect([alone.server, router.start(prompt).server, router.start(prompt).server]).toEqual([0, 1, 1]);
    router.finish(alone, false);
    expect(router.start([]).server).toBe(0);
  });

  it("does not let a replica that fails at once draw every call, and finds it broken", () => {
    const { router, backends } = routerOf(2);
    for (let call = 0; call < 16; call++) {
      const backend = router.start([]);
      if (backend.server === 0) router.finish(backend, true);
    }
    expect(backends.map((each) => [each.inFlight, router.isBroken(each)])).toEqual([
      [0, true],
      [8, false],
    ]);
    router.finish(backends[1], true);
    expect(router.isBroken(backends[0])).toBe(false);
  });
});
