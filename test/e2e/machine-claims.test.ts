import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { newUser } from "../support/tenure.ts";
import {
  eventsOf,
  firstIsland,
  gpuMachine,
  IS_LINUX,
  isAlive,
  passTime,
  poolMachine,
  runningJob,
  stateOf,
  stepClock,
} from "./machine.fixture.ts";

test("a detached hold outlives its command, until it is released or its time is up", async () => {
  const user = await poolMachine();
  const exports = await user.ok("hold", "--for", "1h", "--detach");
  const [, claim = ""] = /^export TENURE_CLAIM=(\w{8})/.exec(exports) ?? [];
  expect(await user.run("hold", "--for", "1h", "--detach", "--wait", "0")).toMatchObject({ code: 3, stdout: "" });

  const next = user.start("hold", "--for", "200ms", "--detach");
  await next.shows(`(claim ${claim})`);
  expect(await user.ok("release", "last")).toContain(`Claim ${claim} on pool has ended, and its units are free`);
  expect(await next.done).toMatchObject({ code: 0 });
  expect(await user.ok("release", claim)).toContain("had already ended");

  expect(await user.ok("run", "--", "printenv", "TENURE_EPOCH")).toBe("3\n");
  expect(await eventsOf(user, "ClaimReaped")).toMatchObject([{ cause: "hold-expired" }]);
});

describe.skipIf(!IS_LINUX)("managing claims (needs Linux)", () => {
  test("a drained island keeps its jobs, and takes no new ones until it is resumed", async () => {
    const user = await poolMachine(2);
    const { pid } = await runningJob(user);
    expect(await user.ok("island", "drain", "pool", "--reason", "new driver")).toContain("still has 1 claim");
    const waiter = user.start("run", "--", "echo", "granted");
    await waiter.shows("is drained (new driver)");
    await user.ok("island", "resume", "pool");
    expect(await waiter.done).toMatchObject({ code: 0, stdout: "granted\n" });
    expect(isAlive(pid)).toBe(true);
  });

  test("a revoked job is told why and ended, also if its wrapper is stopped", async () => {
    const user = await poolMachine();
    const { wrapper, pid } = await runningJob(user);
    wrapper.child.kill("SIGSTOP");
    await expect.poll(() => stateOf(wrapper.child.pid as number)).toBe("T");
    const [{ id }] = (await firstIsland(user)).claims;
    expect(await user.run("revoke", id, "--reason", " ")).toMatchObject({ code: 2 });
    expect(await user.json("revoke", id, "--reason", "a demo")).toMatchObject({ outcome: "freed" });
    expect(isAlive(pid)).toBe(false);
    expect(await eventsOf(user, "ClaimReaped")).toMatchObject([{ evidence: expect.stringContaining("a demo") }]);
    wrapper.child.kill("SIGCONT");
    expect((await wrapper.done).code).toBeOneOf([125, 143]);
  });

  test("a stopped wrapper and a detached hold lose their units when their time is up, whatever the clock says", async () => {
    const user = await poolMachine(2);
    await user.ok("hold", "--for", "1h", "--detach");
    const { wrapper, pid } = await runningJob(user, ["--time-limit", "1h"]);
    wrapper.child.kill("SIGSTOP");
    await expect.poll(() => stateOf(wrapper.child.pid as number)).toBe("T");
    stepClock(user, 7_200_000);
    expect([await user.ok("reap"), isAlive(pid)]).toEqual(["Nothing to reap.\n", true]);
    passTime(user, 3_600_000);
    expect(await user.ok("reap")).toMatch(/its time ran out.*\n.*its time limit ran out while its holder/);
    expect(isAlive(pid)).toBe(false);
  });

  test("only an administrator frees a claim unseen, and its holder then ends the job", async () => {
    const administrator = await poolMachine();
    const user = newUser({ TENURE_STORE: join(administrator.home, "log.db") });
    const { wrapper, pid } = await runningJob(user);
    const [{ id }] = (await firstIsland(user)).claims;
    const force = ["revoke", id, "--reason", "stuck", "--force"];
    expect(await user.run(...force)).toMatchObject({ code: 1, stderr: expect.stringContaining("administrator") });
    await administrator.ok(...force);
    expect(await wrapper.done).toMatchObject({ code: 125, stderr: expect.stringContaining("was taken back") });
    expect(isAlive(pid)).toBe(false);
  });

  test("doctor passes a sound machine, and names the remedy for each fault", async () => {
    const { user, smi } = gpuMachine([{}, {}]);
    expect(await user.ok("doctor")).toMatch(/^(ok .*\n){5}$/);
    smi.setCards([{}, { lost: true }]);
    chmodSync(join(user.home, "key"), 0o644);
    const { code, stdout } = await user.run("doctor");
    expect(code).toBe(1);
    expect(stdout).toMatch(/problem +key +Others can read .*\n +Run `chmod 600/);
    expect(stdout).toMatch(/problem +gpus +1 card fell off the bus.\n +Drain/);
  });
});
