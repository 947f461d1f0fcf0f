import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Id, Occupant } from "@tenure/contracts";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { localHostId, localMachine, localTable } from "./local-machine.ts";
import { watchdogIdOf } from "./marks.ts";
import { folder, isAlive, machine, run, start } from "./processes.fixture.ts";

describe("a guard", () => {
  test("runs nothing until it is opened, and nothing if it is evicted first", async () => {
    const { guard, cwd } = await start();
    expect(Occupant.is(guard.occupant)).toBe(true);
    expect(await machine.look(guard.occupant)).toMatchObject({ survivors: [{ pid: guard.occupant.process.pid }] });
    expect(await machine.evict(guard.occupant, 60_000)).toEqual({ kind: "gone" });
    guard.open(["touch", "ran"], {});
    expect(await guard.exit).toEqual({ kind: "signalled", signal: "SIGTERM" });
    expect(existsSync(join(cwd, "ran"))).toBe(false);
  });

  test.skipIf(process.platform !== "linux")("with no cgroup, is traced through setsid and env -i", async () => {
    const tracing = localMachine("here", { confines: false });
    const { guard, output } = await start(tracing);
    guard.open(["sh", "-c", "setsid env -i sh -c 'echo $$; exec sleep 600' &"], {});
    await expect.poll(output).toMatch(/^\d+\n/);
    expect(await tracing.evict(guard.occupant, 0)).toEqual({ kind: "gone" });
    expect([guard.occupant.cgroup, isAlive(Number(output()))]).toEqual([undefined, false]);
  });

  test("runs its job in the folder that has the name when the job starts, or not at all", async () => {
    const [replaced, removed] = [await start(), await start()];
    for (const { cwd } of [replaced, removed]) rmSync(cwd, { recursive: true });
    mkdirSync(replaced.cwd);
    writeFileSync(join(replaced.cwd, "version"), "new\n");
    for (const { guard } of [replaced, removed]) guard.open(["sh", "-c", "cat version; echo $PWD"], {});
    expect(await replaced.guard.exit).toEqual({ kind: "exited", code: 0 });
    expect(await removed.guard.exit).toEqual({ kind: "exited", code: 126 });
    expect([replaced.output(), removed.output()]).toEqual([
      `new\n${replaced.cwd}\n`,
      `tenure: the job's folder ${removed.cwd} is gone\n`,
    ]);
  });

  test("takes over the watchdog of an earlier job, and ends if that dies", async () => {
    const own = localMachine("here", { confines: false });
    const watchdogs = () =>
      localTable()
        .since(own.self.started)
        .filter(({ parent, markers }) => parent === process.pid && markers?.includes(watchdogIdOf(own.self)))
        .map(({ pid }) => pid);
    const others = watchdogs();
    await own.evict((await start(own)).guard.occupant, 0);
    await sleep(10);
    const { guard, output } = await start(own);
    guard.open(["sh", "-c", "echo up; exec sleep 600"], {});
    await expect.poll(output).toBe("up\n");
    const started = watchdogs().filter((pid) => !others.includes(pid));
    expect(started).toHaveLength(1);
    process.kill(started[0], "SIGKILL");
    expect(await guard.exit).toEqual({ kind: "signalled", signal: "SIGKILL" });
  });

  test("has its script ended before the script's command, so that the next command never starts", async () => {
    const { guard, cwd, output } = await start();
    guard.open(["sh", "-c", "sh -c 'for i in 1 2 3 4 5 6 7 8; do sleep 600 & done; echo up; wait'; : > went-on"], {});
    await expect.poll(output).toBe("up\n");
    await machine.evict(guard.occupant, 60_000);
    expect([await guard.exit, existsSync(join(cwd, "went-on"))]).toEqual([
      { kind: "signalled", signal: "SIGTERM" },
      false,
    ]);
  });

  test("passes any arguments and values exactly", async () => {
    const awkward = fc.constantFrom("'", '"', "\n", "\\", "$(id)", "`", " ", "}", "\u0081", "ā", "*", "-");
    const text = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: "binary", maxLength: 3 })) });
    const word = text.map((each) => each.replaceAll("\0", ""));
    await fc.assert(
      fc.asyncProperty(fc.array(word, { minLength: 1 }), word, async (words, value) => {
        const { output } = await run(["sh", "-c", 'printf "%s\\0" "$VALUE" "$@"', "sh", ...words], { VALUE: value });
        expect(output.split("\0")).toEqual([value, ...words, ""]);
      }),
      { numRuns: 20 },
    );
  });

  test("passes the caller's variables, also those that a shell would drop or change", async () => {
    vi.stubEnv("FROM_CALLER", "yes");
    const env = { "a.b": "1", "BASH_FUNC_module%%": "() { :\n}", IFS: "x", OPTIND: "no", UID: "7", EMPTY: "" };
    const { output } = await run(["env", "-0"], env);
    vi.unstubAllEnvs();
    const expected = Object.entries({ ...env, FROM_CALLER: "yes" }).map(([name, value]) => `${name}=${value}`);
    expect(output.split("\0")).toEqual(expect.arrayContaining(expected));
  });

  test.each(["lr=0.1", "-dash"])("runs a program named %s", async (name) => {
    const bin = folder();
    writeFileSync(join(bin, name), "#!/bin/sh\necho ran", { mode: 0o755 });
    const { output } = await run([name], { PATH: `${bin}:${process.env.PATH}`, "odd.name": "1" });
    expect(output).toBe("ran\n");
  });

  test.each([
    [["sh", "-c", "exit 137"], { kind: "exited", code: 137 }, ""],
    [["sh", "-c", "kill -9 $$"], { kind: "signalled", signal: "SIGKILL" }, ""],
    [["no-such-program"], { kind: "exited", code: 127 }, "tenure: no-such-program: command not found"],
    [["./no-such-program"], { kind: "exited", code: 127 }, "no-such-program"],
    [["/etc/passwd"], { kind: "exited", code: 126 }, "Permission denied"],
    [["echo", "a\0b"], { kind: "exited", code: 126 }, "NUL"],
    [[], { kind: "exited", code: 127 }, "command not found"],
  ])("reports how %j ended", async (command, exit, message) => {
    expect(await run(command)).toEqual({ exit, output: expect.stringContaining(message) });
  });

  test("gives the job default signal handling, an empty stdin and none of the guard's descriptors", async () => {
    expect((await run(["grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"])).output).toMatch(/^(Sig\w+:\t0+\n){2}$/);
    expect((await run(["sh", "-c", "cat; for n in 0 1 2 3 4; do [ -e /proc/$$/fd/$n ] && echo $n; done"])).output).toBe(
      "0\n1\n2\n",
    );
  });

  test("delivers all output in order before the exit, also what is written to /dev/stderr", async () => {
    const { output } = await run(["sh", "-c", "echo a; echo b >/dev/stderr; head -c 300000 /dev/zero"]);
    expect(output).toBe(`a\nb\n${"\0".repeat(300_000)}`);
  });

  test("holds the job up while its output waits for a reader, and loses none of it", async () => {
    let taken = 0;
    let catchUp = () => {};
    const reader = new Promise<void>((resolve) => {
      catchUp = resolve;
    });
    const onChunk = (chunk) => {
      taken += chunk.length;
      return reader;
    };
    const guard = await machine.startGuard({ cwd: folder(), output: { onChunk } });
    guard.open(["head", "-c", "5000000", "/dev/zero"], {});
    await expect.poll(() => taken).toBeGreaterThan(0);
    expect(await Promise.race([guard.exit, sleep(200, "held up")])).toBe("held up");
    expect(taken).toBeLessThan(200_000);
    catchUp();
    expect([await guard.exit, taken]).toEqual([{ kind: "exited", code: 0 }, 5_000_000]);
    await machine.evict(guard.occupant, 0);
  });

  test("delivers the last of its output at the exit, though the reader has stalled", async () => {
    let output = "";
    const onChunk = (chunk) => {
      output += chunk;
      return new Promise(() => {});
    };
    const guard = await machine.startGuard({ cwd: folder(), output: { onChunk } });
    guard.open(["sh", "-c", "echo a; sleep 0.1; head -c 60000 /dev/zero"], {});
    await guard.exit;
    expect(output).toHaveLength(60_002);
    await machine.evict(guard.occupant, 0);
  });

  test("appends output to a file", async () => {
    const cwd = folder();
    const file = join(cwd, "log");
    writeFileSync(file, "earlier\n");
    const guard = await machine.startGuard({ cwd, output: { file } });
    guard.open(["sh", "-c", "printenv PWD; echo problem >&2"], {});
    await guard.exit;
    await machine.evict(guard.occupant, 0);
    expect(readFileSync(file, "utf8")).toBe(`earlier\n${cwd}\nproblem\n`);
  });

  test("names a folder that does not exist", async () => {
    await expect(machine.startGuard({ cwd: "/no/such", output: "inherit" })).rejects.toThrow("/no/such does not exist");
  });
});

test("any host name gives an id", () => {
  expect(["GPU-7.example.com", "10.0.0.7", "Trainer’s Mac.local"].map((name) => localHostId(name))).toEqual([
    "gpu-7",
    "10.0.0.7",
    "trainer-s-mac",
  ]);
  const names = fc.oneof(fc.string({ unit: "binary", maxLength: 200 }), fc.constant("constructor"));
  fc.assert(fc.property(names, (name) => Id.is(localHostId(name))));
});
