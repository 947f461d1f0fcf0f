import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/tenure.ts";
import { echo, hosted, modelServer, numbers, rowsOf, summarised, writeSuite } from "./evals.fixture.ts";
import { detach, newFaultyFleet, newFleet, SOON_MISSED, until } from "./fleet.fixture.ts";

test("a detached workflow outlives a worker that drains and one that crashes", async () => {
  const fleet = await newFleet();
  const gpu1 = await fleet.host("gpu1");
  const ann = await fleet.member("ann");
  const task = await detach(ann, [
    { name: "first", run: `echo first >> runs; ${until("go")}; echo 42 > $TENURE_OUTPUT`, needs: { units: 1 } },
    { name: "second", run: `echo second >> runs; echo "got $TENURE_OUTPUT_FIRST"; ${until("finish")}`, needs: {} },
  ]);
  await expect.poll(() => fleet.read("runs")).toBe("first\n");

  gpu1.worker.child.kill("SIGTERM");
  await gpu1.worker.shows("draining");
  fleet.touch("go");
  expect(await gpu1.worker.done).toMatchObject({ code: 0, stderr: expect.stringContaining("handed back") });
  expect(fleet.read("runs")).toBe("first\n");

  const next = await gpu1.startWorker();
  await expect.poll(() => fleet.read("runs")).toBe("first\nsecond\n");
  next.child.kill("SIGKILL");
  await next.exited;
  await gpu1.startWorker();
  await expect.poll(() => fleet.read("runs")).toBe("first\nsecond\nsecond\n");
  fleet.touch("finish");
  await expect.poll(() => fleet.statusOf(task)).toBe("Done");
  expect(await ann.ok("logs", task)).toContain("got 42");
  await expect.poll(fleet.claims).toEqual([]);
});

test("a detached task whose folder no worker has fails by saying so", async () => {
  const fleet = await newFleet();
  const ann = await fleet.member("ann");
  const task = await detach(ann, [{ name: "only", run: "true" }]);
  rmSync(fleet.shared, { recursive: true });
  await fleet.host("gpu1", { env: { TENURE_PATIENCE: "1s" } });
  await expect.poll(() => fleet.statusOf(task)).toBe("Failed");
  expect(await fleet.events("StepFailed")).toMatchObject([{ reason: expect.stringContaining("must be shared") }]);
});

test("a workflow's eval step calls a model server on another host, and every query answers", async () => {
  const fleet = await newFleet();
  const trace = join(fleet.shared, "trace.jsonl");
  writeFileSync(trace, "");
  await fleet.host("gpu1", { env: { REPLAY_TRACE: trace }, flags: ["--address", "localhost"] });
  const ann = await fleet.member("ann");
  const command = [
    process.execPath,
    join(ROOT, "test/support/replay-server.mjs"),
    "{{port}}",
    "data.jsonl",
    "expected",
  ];
  const suite = writeSuite(ann, { targets: [{ name: "ours", api: "openai", model: "m", serve: { command } }] });
  const steps = [
    { name: "train", run: "echo trained on $TENURE_ISLAND", needs: { units: 1 } },
    { name: "evaluate", eval: suite },
  ];
  ann.write("flow.json", JSON.stringify({ name: "flow", steps }));

  expect(await ann.run("submit", "flow.json")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("trained on gpu1"),
  });
  const [, server] = await fleet.events("JobOrdered");
  const { claim } = server.members[0];
  expect((await rowsOf(ann)).map((row) => [row.outcome, row.claim])).toEqual(Array(10).fill(["passed", claim]));
  expect(await fleet.claims()).toEqual([]);

  const served = (await fleet.events("ClaimReserved")).at(-1).task;
  const queries = {
    logs: [served],
    why: [claim],
    history: [served],
    usage: [],
    stranded: [],
    doctor: [],
    audit: ["verify"],
  };
  const [logs, ...others] = await Promise.all(Object.entries(queries).map(([name, args]) => ann.run(name, ...args)));
  expect(logs.stdout).toContain("loading expected");
  expect(others.filter(({ code }) => code !== 0)).toEqual([]);
});

test("the store restarts during an eval, and no outcome is lost or doubled", async () => {
  const fleet = await newFaultyFleet();
  const ann = await fleet.member("ann");
  const asked: string[] = [];
  const server = await modelServer((request) => {
    asked.push(request.prompt);
    return echo(request);
  });
  const suite = writeSuite(ann, { rows: numbers(200), targets: [hosted("model", server)] });
  const written = fleet.standIn.faults.holdAcknowledgement({ type: "CasesSettled" });
  const running = summarised(ann, "eval", suite);

  await written.struck;
  fleet.standIn.stop();
  written.release();
  // Long enough for the eval to find every node gone.
  await new Promise((done) => setTimeout(done, 500));
  expect(asked.length).toBeLessThan(200);
  fleet.standIn.resume();
  expect(await running).toMatchObject({ code: 0, totals: { cases: 200, passed: 200 } });
  expect(asked.toSorted()).toEqual(
    numbers(200)
      .map(({ question }) => question)
      .sort(),
  );
  expect(new Set((await rowsOf(ann)).map(({ key }) => key)).size).toBe(200);
});

test("with nobody else to notice that a worker is cut off, a query sees its late pulse", async () => {
  const fleet = await newFaultyFleet();
  const gpu1 = await fleet.host("gpu1", { env: SOON_MISSED });
  const ann = await fleet.member("ann");
  const task = await detach(ann, [{ name: "only", run: `echo > started; ${until("go")}; echo > ended`, needs: {} }]);
  await expect.poll(() => fleet.read("started")).toBeDefined();
  await fleet.pulsesFrom("gpu1");

  gpu1.link.cut("reset");
  await expect.poll(async () => (await fleet.status()).observed.claimsWithLatePulses).toHaveLength(1);
  expect((await ann.run("stranded")).stdout).toContain("host, gpu1, went silent");
  fleet.touch("go");
  await expect.poll(() => fleet.read("ended")).toBeDefined();
  gpu1.link.heal();
  await expect.poll(() => fleet.statusOf(task)).toBe("Done");
  await expect.poll(fleet.claims).toEqual([]);
});
