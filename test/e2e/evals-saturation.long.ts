import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { hasLlamaServer, startLlamaServer } from "../support/real-servers.ts";
import { newUser, ROOT } from "../support/tenure.ts";
import { echo, hosted, modelServer, never, numbers, summarised, writeSuite } from "./evals.fixture.ts";

const limitsIn = async (user) =>
  [...(await user.ok("history", "last")).matchAll(/LimitChanged.* limit=(\d+)/g)].map(([, limit]) => Number(limit));

it("fills a served target by default, and keeps to a number that the user sets", async () => {
  const user = newUser();
  const command = [process.execPath, join(ROOT, "test/bench/batching-server.mjs"), "{{port}}", "64"];
  const suite = writeSuite(user, {
    rows: Array.from({ length: 200 }, () => ({ question: "20", expected: "ok" })),
    targets: [{ name: "ours", api: "openai", model: "m", serve: { command } }],
  });
  expect(await summarised(user, "eval", suite)).toMatchObject({ code: 0 });
  expect(Math.max(...(await limitsIn(user)))).toBeGreaterThanOrEqual(32);
  expect(await summarised(user, "eval", suite, "-j", "20", "--limit", "60")).toMatchObject({ code: 0 });
  expect(await limitsIn(user)).toEqual([20]);
});

it("repeats at most twice the calls in flight after a kill, and resumes under `auto`", async () => {
  let [hangs, waiting, most] = [true, 0, 0];
  const server = await modelServer(async (call) => {
    most = Math.max(most, ++waiting);
    await (hangs && server.requests.length > 150 ? never() : sleep(200));
    waiting -= 1;
    return echo(call);
  });
  const user = newUser();
  const suite = writeSuite(user, {
    rows: numbers(600),
    targets: [hosted("m", server)],
    concurrency: { global: "auto" },
  });
  const running = user.start("eval", suite);
  await expect.poll(() => server.requests.length, { timeout: 30_000 }).toBeGreaterThan(150);
  // Once no more calls come, the server holds as many as the limit.
  for (let seen = 0; seen < server.requests.length; await sleep(1000)) seen = server.requests.length;
  running.child.kill("SIGKILL");
  await running.exited;
  const mostBeforeKill = most;
  [hangs, waiting, most] = [false, 0, 0];
  expect(await summarised(user, "eval", "--resume", "last")).toMatchObject({ code: 0, totals: { passed: 600 } });
  expect(Math.min(mostBeforeKill, most)).toBeGreaterThan(8);
  expect(server.requests.length - 600).toBeLessThanOrEqual(2 * mostBeforeKill);
});

it("stays under a cap on cost", async () => {
  const server = await modelServer((call) => sleep(50, echo(call)));
  const user = newUser();
  const targets = [hosted("m", server, { price: { input: 0, output: 1000 } })];
  const run = await summarised(
    user,
    "eval",
    writeSuite(user, { rows: numbers(2000), targets }),
    "-j",
    "auto",
    "--max-cost",
    "0.3",
  );
  expect(run.totals.pending).toBeGreaterThan(0);
  expect(run.totals.costUsd).toBeGreaterThan(0.25);
  expect(run.totals.costUsd).toBeLessThanOrEqual(0.3 + 1e-9);
});

it.skipIf(!hasLlamaServer)("loses no case to a real llama-server whose slots share a small context", async () => {
  await using server = await startLlamaServer({ args: ["-c", "1024"] });
  const user = newUser();
  const rows = Array.from({ length: 100 }, (_, index) => ({
    question: `${index} `.padEnd(200 + ((index * 317) % 650), "x"),
    expected: "18",
  }));
  const suite = writeSuite(user, {
    rows,
    scorers: ["number"],
    targets: [hosted("m", server)],
    concurrency: { baseBackoff: "500ms" },
  });
  expect(await summarised(user, "eval", suite, "-j", "auto")).toMatchObject({ code: 0, totals: { passed: 100 } });
});
