import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openPending } from "@tenure/sdk/open";
import { describe, expect, it } from "vitest";
import { modelSaying } from "../support/model-file.ts";
import { EIGHTEEN, hasLlamaServer, llamaCommand } from "../support/real-servers.ts";
import { newUser, ROOT, type User } from "../support/tenure.ts";
import { isAlive, numbers, rowsOf, summarised, writeSuite } from "./evals.fixture.ts";
import { expectNothingHeld, startsIn, traceOf, userWithIsland } from "./evals-serve.fixture.ts";
import { newFleet } from "./fleet.fixture.ts";

const SERVER = [process.execPath, join(ROOT, "test/support/slot-server.mjs"), "{{port}}", "2", "5"];

const ours = (replicas: unknown, more = {}) => ({
  ...{ name: "ours", api: "openai", model: "m", serve: { command: SERVER, replicas }, ...more },
});

const claimsAsked = (user: User) => new Set(traceOf(user).flatMap(({ asked, claim }) => (asked ? claim : [])));
const hold = (user: User) => user.write("hold", "");
const letGo = (user: User) => rmSync(join(user.folder, "hold"));

/** Each case has one outcome, and names a claim whose server answered it. */
async function expectEachOnce(user: User, cases: number) {
  const answers = new Set(traceOf(user).map(({ answered, claim }) => `${answered} ${claim}`));
  const rows = await rowsOf(user);
  const isRight = ({ outcome, attempts, expected, claim }) =>
    outcome === "passed" && attempts === 1 && answers.has(`${expected} ${claim}`);
  expect([rows.length, new Set(rows.filter(isRight).map(({ key }) => key)).size]).toEqual([cases, cases]);
}

describe("replicas, on three units", () => {
  it("give way to a colleague, come back, and outlive one that is killed, at no cost to any case", async () => {
    const user = await userWithIsland();
    hold(user);
    const suite = writeSuite(user, { rows: numbers(600), targets: [ours({ max: 4 })] });
    const running = user.start("eval", suite, "--max-retries", "0");
    await expect.poll(() => claimsAsked(user).size).toBe(3);

    await user.ok("run", "--units", "2", "--", "true");
    await expect.poll(() => claimsAsked(user).size).toBe(5);
    expect(traceOf(user).filter(({ stopped }) => stopped)).toHaveLength(2);

    process.kill(startsIn(user)[0].started, "SIGKILL");
    await expect.poll(() => startsIn(user)).toHaveLength(6);
    letGo(user);
    expect(await running.done).toMatchObject({ code: 0, stderr: expect.stringContaining("pre-empted claim") });
    await expectEachOnce(user, 600);
    expect(traceOf(user).filter(({ answered }) => answered)).toHaveLength(600);
    await expectNothingHeld(user);
  });

  it("die with a killed run, whose resume may have another number of them", async () => {
    const user = await userWithIsland();
    const rows = numbers(1500);
    const running = user.start("eval", writeSuite(user, { rows, targets: [ours(3)] }));
    await expect.poll(() => traceOf(user).filter(({ answered }) => answered).length).toBeGreaterThan(200);
    hold(user);
    running.child.kill("SIGKILL");
    await expect.poll(() => startsIn(user).filter(({ started }) => isAlive(started))).toEqual([]);
    const before = startsIn(user).length;
    letGo(user);

    const mended = writeSuite(user, { rows, targets: [ours(2)] });
    expect(await summarised(user, "eval", mended, "--resume", "last")).toMatchObject({ code: 0 });
    expect(startsIn(user)).toHaveLength(before + 2);
    await expectEachOnce(user, 1500);
    await expectNothingHeld(user);
  });

  it("let every checkpoint of a sweep have its first before any has a second", async () => {
    const user = await userWithIsland();
    hold(user);
    const targets = [ours(3, { model: "step-{{step}}" })];
    const running = user.start("eval", writeSuite(user, { rows: numbers(50), axes: { step: [1, 2] }, targets }));
    await expect.poll(() => claimsAsked(user).size).toBe(3);
    const started = (await user.json("tasks")).filter(({ kind, status }) => kind === "serve" && status === "Running");
    expect(started.map(({ name }) => name)).toEqual(expect.arrayContaining(["ours[step=1]", "ours[step=2]"]));
    letGo(user);
    expect(await running.done).toMatchObject({ code: 0 });
    await expectEachOnce(user, 100);
    await expectNothingHeld(user);
  });

  it.each([1, 3])("(%i of them) lose only those cases whose prompts kill a server", async (replicas) => {
    const user = await userWithIsland();
    const deadly = ["1", "2", "150"];
    const rows = numbers(200).map((row) =>
      deadly.includes(row.expected) ? { ...row, question: `Crash ${row.expected}` } : row,
    );
    const run = await summarised(user, "eval", writeSuite(user, { rows, targets: [ours(replicas)] }));
    expect(run.totals).toMatchObject({ passed: 197, errored: 3 });
    const errored = (await rowsOf(user)).filter(({ outcome }) => outcome === "errored");
    expect(errored.map(({ expected }) => expected).sort()).toEqual(deadly.toSorted());
    expect(errored[0]).toMatchObject({
      error: expect.stringContaining("died on this prompt"),
      claim: expect.any(String),
    });
    await expectNothingHeld(user);
  });

  it.each([
    ["go on if one cannot start", "1", { code: 0, totals: { passed: 300 } }],
    ["stop the target if none can", "*", { code: 3, targets: [{ note: expect.stringContaining("out of memory") }] }],
  ])("%s", async (_, units, expected) => {
    const user = await userWithIsland();
    const command = `case $TENURE_UNITS in ${units}) echo out of memory; exit 1;; esac; exec ${SERVER.join(" ")}`;
    const targets = [ours(3, { serve: { command, replicas: 3 } })];
    const run = await summarised(user, "eval", writeSuite(user, { rows: numbers(300), targets }));
    expect(run).toMatchObject({ ...expected, stderr: expect.stringContaining("out of memory") });
    await expectNothingHeld(user);
  });

  it.skipIf(!hasLlamaServer)("can be llama.cpp (needs llama-server on PATH)", async () => {
    const user = await userWithIsland();
    writeFileSync(join(user.folder, "model.gguf"), modelSaying(EIGHTEEN));
    // The run does not wait for a late replica, so all three start together, with work for some seconds.
    const together = 'touch "up$TENURE_UNITS"; until [ -e up0 -a -e up1 -a -e up2 ]; do sleep 0.02; done; exec "$@"';
    const command = ["sh", "-c", together, "sh", ...llamaCommand("model.gguf", "{{port}}")];
    const targets = [ours(3, { serve: { command, replicas: 3 } })];
    const rows = numbers(2400).map((row) => ({ ...row, expected: "18" }));
    expect(await summarised(user, "eval", writeSuite(user, { rows, scorers: ["number"], targets }))).toMatchObject({
      totals: { passed: 2400 },
    });
    expect(new Set((await rowsOf(user)).map(({ claim }) => claim)).size).toBe(3);
    await expectNothingHeld(user);
  });
});

it("a level-1 store runs `min` replicas, and says how to get more", async () => {
  const user = newUser();
  const { log, close } = await openPending({ env: user.env });
  await log.found({ open: true, level: 1 }).finally(close);
  await user.ok("island", "add", "rig", "--units", "3");
  const run = await summarised(
    user,
    "eval",
    writeSuite(user, { rows: numbers(400), targets: [ours({ min: 2, max: 3 })] }),
  );
  expect(run).toMatchObject({ code: 0, stderr: expect.stringMatching(/at most 2 replicas.*tenure upgrade/) });
  expect(startsIn(user)).toHaveLength(2);
});

it("replicas run on a fleet's workers, and give way there too", async () => {
  const fleet = await newFleet();
  for (const name of ["gpu1", "gpu2"]) await fleet.host(name, { flags: ["--address", "localhost"] });
  const [trainer, colleague] = [await fleet.member("trainer"), await fleet.member("colleague")];
  trainer.write("trace.jsonl", "");
  hold(trainer);
  const running = trainer.start("eval", writeSuite(trainer, { rows: numbers(300), targets: [ours({ max: 2 })] }));
  await expect.poll(() => claimsAsked(trainer).size).toBe(2);
  await colleague.ok("run", "--", "true");
  await expect.poll(() => claimsAsked(trainer).size).toBe(3);
  letGo(trainer);
  expect(await running.done).toMatchObject({ code: 0 });
  await expectEachOnce(trainer, 300);

  const ends = (await fleet.events("ReplicaChanged")).filter(({ state }) => /released|preempted/.test(state));
  const rows = await rowsOf(trainer);
  expect(ends.map(({ cases }) => cases)).toEqual(
    ends.map((end) => rows.filter(({ claim }) => claim === end.claim).length),
  );
  expect(new Set(ends.map(({ host }) => host))).toEqual(new Set(["gpu1", "gpu2"]));
  expect(await fleet.claims()).toEqual([]);
});

it("a host that cannot start the server is tried once, even if it is the first, and costs no replica", async () => {
  const fleet = await newFleet();
  for (const name of ["gpu1", "gpu2", "gpu3"]) await fleet.host(name, { flags: ["--address", "localhost"] });
  const trainer = await fleet.member("trainer");
  trainer.write("trace.jsonl", "");
  hold(trainer);
  const command = `case $TENURE_ISLAND in gpu1*) echo no such model; exit 1;; esac; exec ${SERVER.join(" ")}`;
  const targets = [ours(2, { serve: { command, replicas: { max: 2 } } })];
  const running = trainer.start("eval", writeSuite(trainer, { rows: numbers(200), targets }));
  await expect.poll(() => claimsAsked(trainer).size).toBe(2);
  letGo(trainer);
  const { code, stderr } = await running.done;
  expect([code, stderr.match(/no such model/g)]).toEqual([0, ["no such model"]]);
});

it("a server that starts on no free host stops its target, and does not wait for a busy one", async () => {
  const fleet = await newFleet();
  for (const name of ["gpu1", "gpu2"]) await fleet.host(name, { flags: ["--address", "localhost"] });
  const trainer = await fleet.member("trainer");
  await trainer.job("echo held; sleep 600").shows("held\n");
  const targets = [ours(2, { serve: { command: "echo no such model {{port}}; exit 1", replicas: { max: 2 } } })];
  expect(await summarised(trainer, "eval", writeSuite(trainer, { targets }))).toMatchObject({
    code: 3,
    targets: [{ note: expect.stringContaining("no such model") }],
  });
});
