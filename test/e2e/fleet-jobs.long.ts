import { once } from "node:events";
import { mkdirSync, rmdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { gangPort } from "@tenure/claims";
import { announceThisHost, execute } from "@tenure/commands";
import { driveStep, runMembers, startTask } from "@tenure/runner";
import { expect, onTestFinished, test } from "vitest";
import { fakeNvidiaSmi } from "../support/nvidia-smi.ts";
import { newFleet, openAs, until } from "./fleet.fixture.ts";

test("release ends a job on another host, and returns once its worker has seen it gone", async () => {
  const fleet = await newFleet();
  await fleet.host("gpu1");
  const trainer = await fleet.member("trainer");
  const job = trainer.job(`trap 'echo > stopped; exit' TERM; echo started; ${until("never")}`);
  await job.shows("started");
  const [{ claim }] = await fleet.events("ClaimCommitted");
  expect(await trainer.json("release", claim)).toMatchObject({ outcome: "freed" });
  expect([fleet.read("stopped"), await fleet.claims(), (await job.done).code]).toEqual(["\n", [], 125]);
});

test("a worker announces its GPUs, and a machine that has none can use them", async () => {
  const fleet = await newFleet();
  await fleet.host("gpu1", { env: fakeNvidiaSmi([{}, {}]).env, flags: ["--tag", "rack:a", "--region", "north"] });
  await expect.poll(async () => (await fleet.status()).islands.map(({ kind }) => kind)).toContain("gpu");
  const trainer = await fleet.member("trainer");
  const job = trainer.job("echo $CUDA_VISIBLE_DEVICES", "--gpus", "2", "--tag", "rack:a", "--region", "north");
  expect(await job.done).toMatchObject({ code: 0, stdout: "0,1\n" });
});

test("a gang spans hosts, and its first failure ends the others", async () => {
  const fleet = await newFleet();
  await Promise.all(["a", "b"].map((name) => fleet.host(name, { flags: ["--address", `${name}.example`] })));
  const trainer = await fleet.member("trainer");

  const meet = `echo "$NODE_RANK $MASTER_ADDR $TENURE_PEERS" > $TENURE_ISLAND`;
  const script = `${meet}; [ $NODE_RANK = 0 ] || { ${until("a")}; exit 3; }; ${until("never")}`;
  expect((await trainer.job(script, "--islands", "2").done).code).toBe(3);
  expect(fleet.read("a")).toBe("0 a.example a.example,b.example\n");
  expect(fleet.read("b")).toBe("1 a.example a.example,b.example\n");
  expect(await fleet.claims()).toEqual([]);
});

test("a gang meets on a port that is free on the host of rank 0", async () => {
  const fleet = await newFleet();
  const hosts = await Promise.all(["a", "b"].map((name) => fleet.host(name)));
  const trainer = await fleet.member("trainer");
  // The port follows from the claim, so the workers are held up until that is known.
  for (const { worker } of hosts) worker.child.kill("SIGSTOP");
  const job = trainer.job("echo $MASTER_PORT > $TENURE_ISLAND", "--islands", "2");
  await expect.poll(() => fleet.events("JobOrdered")).toHaveLength(1);
  const port = gangPort((await fleet.events("JobOrdered"))[0].members[0]);
  const stranger = createServer().listen(port, "127.0.0.1");
  onTestFinished(() => void stranger.close());
  await once(stranger, "listening");
  for (const { worker } of hosts) worker.child.kill("SIGCONT");

  expect((await job.done).code).toBe(0);
  expect([fleet.read("a"), fleet.read("b")]).toEqual(Array(2).fill(`${port - 1000}\n`));
});

test("a worker drains, and a job whose folder the host lacks fails by saying so", async () => {
  const fleet = await newFleet();
  const gpu1 = await fleet.host("gpu1", { units: 2 });
  const trainer = await fleet.member("trainer");
  const running = trainer.job(`echo started; ${until("go")}`);
  await running.shows("started");

  gpu1.worker.child.kill("SIGTERM");
  await expect.poll(async () => (await fleet.status()).islands[0]?.closed).toBe("its worker is draining");
  const unshared = join(trainer.home, "unshared");
  mkdirSync(unshared);
  const late = trainer.startIn(unshared, "run", "--", "true");
  await late.shows("waiting");
  fleet.touch("go");
  expect((await running.done).code).toBe(0);
  expect((await gpu1.worker.done).code).toBe(0);

  rmdirSync(unshared);
  await gpu1.startWorker();
  const { code, stderr } = await late.done;
  expect(stderr).toContain(`The worker on gpu1 has no folder ${unshared}. A job's working folder must be shared`);
  expect(code).toBe(125);
  expect(await fleet.claims()).toEqual([]);
});

test("a host has one worker, and one that follows a crash settles the job and does not run it again", async () => {
  const fleet = await newFleet();
  const gpu1 = await fleet.host("gpu1");
  const trainer = await fleet.member("trainer");
  const job = trainer.job(`echo once >> runs; echo started; ${until("never")}`);
  expect(await gpu1.run("worker")).toMatchObject({ code: 2, stderr: expect.stringContaining("already has a worker") });
  await job.shows("started");

  gpu1.worker.child.kill("SIGKILL");
  await gpu1.worker.exited;
  const successor = await gpu1.startWorker();
  expect(await job.done).toMatchObject({ code: 125, stderr: expect.stringContaining("the worker on gpu1 stopped") });
  expect(fleet.read("runs")).toBe("once\n");
  expect(await fleet.claims()).toEqual([]);

  const second = trainer.job(`echo started; ${until("never")}`);
  await second.shows("started");
  successor.child.kill("SIGKILL");
  await successor.exited;
  (await fleet.member("gpu1", {}, { host: "gpu1" })).start("worker");
  expect(await second.done).toMatchObject({ code: 125, stderr: expect.stringContaining("with another key") });
  await expect.poll(fleet.claims).toEqual([]);
});

test("a claim that its live holder's pulses leave out is reaped by its host", async () => {
  const fleet = await newFleet();
  await fleet.host("gpu1");
  const trainer = await openAs(await fleet.member("trainer", { TENURE_PATIENCE: "4s" }));
  const chain = await startTask(trainer, {
    kind: "command",
    name: "job",
    cwd: "/",
    steps: [{ name: "run", needs: {} }],
  });
  expect(await driveStep(chain, trainer.claims)).toMatchObject({ kind: "running" });

  trainer.pulses.claims.clear();
  await expect.poll(fleet.claims).toEqual([]);
  expect(await fleet.events("ClaimReaped")).toMatchObject([
    { evidence: expect.stringContaining("no longer lists it") },
  ]);
});

test("a worker starts no job for a key that its host does not admit, even under a claim", async () => {
  const fleet = await newFleet();
  const gpu1 = await fleet.host("gpu1");
  const trainer = await openAs(await fleet.member("trainer"));
  const chain = await startTask(trainer, {
    kind: "command",
    name: "job",
    cwd: "/",
    steps: [{ name: "run", needs: {} }],
  });
  const { placements } = await driveStep(chain, trainer.claims);
  await execute(announceThisHost(await openAs(gpu1), { admits: [gpu1.key] }));

  const job = { command: ["touch", "ran"], cwd: fleet.shared, output: "inherit" };
  await expect(runMembers(trainer, job, placements, trainer.log.closed)).rejects.toThrow(
    "this host does not admit key",
  );
  expect(fleet.read("ran")).toBeUndefined();
});
