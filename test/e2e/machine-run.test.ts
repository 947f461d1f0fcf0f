import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { firstIsland, IS_LINUX, isAlive, parentOf, pidIn, poolMachine, stateOf, terminal } from "./machine.fixture.ts";

/** Names each signal that it gets, and exits with 7 on SIGTERM. */
const LISTENER = `
  for name in INT HUP USR1; do trap "echo got $name" $name; done
  trap 'exit 7' TERM
  echo $$ > job.pid
  while :; do sleep 0.05 & wait $!; done`;

describe("tenure run feels like the command itself", () => {
  test("stdin, stdout, stderr and the exit code pass through, with nothing added", async () => {
    const user = await poolMachine();
    const job = user.start("run", "--", "sh", "-c", "tr a-z A-Z; echo problem >&2; exit 42");
    job.child.stdin?.end("quiet\n");
    expect(await job.done).toMatchObject({ code: 42, stdout: "QUIET\n", stderr: "problem\n" });
    expect(await user.run("run", "--", "sh", "-c", "kill -SEGV $$")).toMatchObject({ code: 139 });
    expect(await user.run("run", "--", "no-such-program")).toMatchObject({ code: 127 });
  });

  test("each signal reaches the job once, and the job decides what it means", async () => {
    const user = await poolMachine();
    const job = user.start("run", "--", "sh", "-c", LISTENER);
    await pidIn(user, "job.pid");
    for (const name of ["INT", "HUP", "USR1"] as const) {
      job.child.kill(`SIG${name}`);
      await job.shows(`got ${name}`);
    }
    job.child.kill("SIGTERM");
    expect(await job.done).toMatchObject({ code: 7, stdout: "got INT\ngot HUP\ngot USR1\n" });
    expect(await firstIsland(user)).toMatchObject({ free: ["0"] });
  });

  test("a time limit sends SIGTERM, and SIGKILL after the grace", async () => {
    const user = await poolMachine();
    const script = "trap 'echo got TERM' TERM; echo $$ > job.pid; while :; do sleep 600 & wait $!; done";
    const runFor = (limit: string) =>
      user.run("run", "--time-limit", limit, "--grace", limit, "--", "sh", "-c", script);
    // On a busy machine a short limit can run out before the job has set its trap.
    let result = await runFor("500ms");
    for (const limit of ["4s", "30s"]) if (result.stdout === "") result = await runFor(limit);
    expect(result).toMatchObject({
      code: 124,
      stdout: "got TERM\n",
      stderr: expect.stringMatching(/its time limit of \w+ ran out/),
    });
    expect(isAlive(await pidIn(user, "job.pid"))).toBe(false);
    // To Slurm this means no limit.
    expect(await runFor("0:00:00")).toMatchObject({ code: 2, stderr: expect.stringContaining("longer than 0") });
  });
});

describe.skipIf(!IS_LINUX || !existsSync("/usr/bin/script"))("on a terminal (needs script from util-linux)", () => {
  test("the job reads the terminal, and gets Ctrl-C once", async () => {
    const user = await poolMachine();
    user.write("job.sh", `[ -t 0 ] && [ -t 1 ] && read -r word < /dev/tty && echo "heard $word"; ${LISTENER}`);
    const shell = terminal(user);
    shell.type('tenure run -- sh -c "echo read""y; . ./job.sh"; echo "code $?"\n');
    await shell.shows("ready");
    shell.type("hello\n");
    await shell.shows("heard hello");
    const pid = await pidIn(user, "job.pid");
    shell.type("\x03");
    await shell.shows("got INT");
    // A relayed copy of Ctrl-C would arrive before this.
    process.kill(parentOf(pid), "SIGTERM");
    await shell.shows("code 7");
    expect(shell.output.stdout.match(/got INT/g)).toHaveLength(1);
  });

  test("Ctrl-Z stops the job with its units held and the store unlocked, and fg goes on", async () => {
    const user = await poolMachine(2);
    const shell = terminal(user);
    shell.type("tenure run -- sh -c 'echo $$ > job.pid; exec sleep 600'\n");
    const pid = await pidIn(user, "job.pid");
    for (let round = 1; round <= 2; round++) {
      shell.type("\x1a");
      await expect.poll(() => shell.output.stdout.match(/Stopped/g)?.length).toBe(round);
      await expect.poll(() => stateOf(pid)).toBe("T");
      expect(await user.ok("run", "--", "printenv", "TENURE_UNITS")).toBe("1\n");
      shell.type("fg\n");
      await expect.poll(() => stateOf(pid)).toBe("S");
    }
    shell.type("\x03");
    await expect.poll(() => isAlive(pid)).toBe(false);
    shell.type('echo "code $?"\n');
    await shell.shows("code 130");
    expect(await firstIsland(user)).toMatchObject({ free: ["0", "1"] });
  });

  test("closing the terminal ends the job and releases its units", async () => {
    const user = await poolMachine();
    const shell = terminal(user);
    shell.type("tenure run -- sh -c 'echo $$ > job.pid; exec sleep 600'\n");
    const wrapper = parentOf(await pidIn(user, "job.pid"));
    shell.child.kill("SIGKILL");
    await expect.poll(() => isAlive(wrapper)).toBe(false);
    expect(await firstIsland(user)).toMatchObject({ free: ["0"] });
  });

  test("a hold is a shell with job control, whose background jobs end with it", async () => {
    const user = await poolMachine();
    const shell = terminal(user);
    shell.type('SHELL=sh tenure hold --for 1h; echo "code $?"\n');
    await shell.shows("holding pool[0] for 1h");
    shell.type('nohup sleep 600 >/dev/null 2>&1 & echo $! > job.pid; echo "units $TENURE_UNITS"\n');
    await shell.shows("units 0");
    const pid = await pidIn(user, "job.pid");
    shell.type("exit 5\n");
    await shell.shows("code 5");
    expect(isAlive(pid)).toBe(false);

    shell.type('SHELL=sh tenure hold --for 300ms; echo "code $?"\n');
    await shell.shows(/time limit of 300ms ran out\s+code 124/);
    expect(await firstIsland(user)).toMatchObject({ free: ["0"] });
  });
});
