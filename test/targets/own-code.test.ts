import { spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadScorers, openTarget } from "@tenure/targets";
import { describe, expect, it } from "vitest";
import { bundledCaller, isRunning, left, open, right, tempFolder } from "./targets.fixture.ts";

const SECRET = "a-long-secret-value";

function written(source, file = "own.mjs") {
  const path = join(tempFolder(), file);
  writeFileSync(path, source);
  return { path, export: "default" };
}

describe("a recorded target", () => {
  it("answers from a field of the row, or says that the row has none", async () => {
    const { reply, failure } = await open({ kind: "recorded", field: "old.answer" });
    expect((await reply({ fields: { old: { answer: "A: 7" } } })).text).toBe("A: 7");
    expect((await reply({ fields: { old: { answer: 0 } } })).text).toBe("0");
    expect(await failure({ fields: { old: {} } })).toEqual({
      kind: "subject",
      message: expect.stringContaining("old.answer"),
    });
  });
});

describe("a command", () => {
  const shell = (script, spec = {}, context = {}) =>
    open({ kind: "command", command: ["sh", "-c", script], ...spec }, context);

  it("reads the prompt as mere text, and answers on stdout", async () => {
    const prompt = "$(echo no) `echo no` 'é' \"\\n\" -- ";
    expect((await (await shell("cat; echo")).reply({ prompt })).text).toBe(prompt);
  });

  it("runs in the suite's folder, and need not read its input", async () => {
    const folder = tempFolder();
    writeFileSync(join(folder, "answer"), "here\r\n");
    expect((await (await shell("cat answer", {}, { folder })).reply({ prompt: "x".repeat(2 ** 20) })).text).toBe(
      "here",
    );
  });

  it("can read the whole case as JSON", async () => {
    const { reply } = await shell("cat", { input: "json", params: { heat: "{{t}}" } });
    expect(JSON.parse((await reply({ prompt: "Hi", fields: { a: 1 }, params: { t: 0.5 }, seed: 3 })).text)).toEqual({
      prompt: "Hi",
      messages: [{ role: "user", content: "Hi" }],
      fields: { a: 1 },
      params: { t: 0.5, heat: 0.5 },
      seed: 3,
    });
  });

  it("can write a whole reply, or an error, as JSON", async () => {
    const { reply, failure } = await shell("cat", { output: "json", price: { input: 1, output: 2 } });
    const usage = { inputTokens: 1e6, outputTokens: 1e6 };
    const prompt = JSON.stringify({ text: "ok", usage, toolCalls: [{ name: "f", arguments: { a: 1 } }] });
    expect(await reply({ prompt })).toMatchObject({
      text: "ok",
      usage,
      costUsd: 3,
      toolCalls: [{ arguments: '{"a":1}' }],
    });
    expect((await failure({ prompt: '{"error":{"message":"Busy","retryable":true}}' })).kind).toBe("infrastructure");
    expect((await failure({ prompt: "Loading…" })).message).toContain("not JSON");
    expect((await failure({ prompt: '{"text":"a","usage":{"in":1}}' })).message).toContain(
      '"usage" has the wrong shape',
    );
  });

  it.each([
    ["echo 'used 4290 tokens' >&2; echo 'rate limit'; exit 1", "subject", "sh exited with code 1: used 4290 tokens"],
    ["echo 'RateLimitError' >&2; exit 1", "rate-limited", "RateLimitError"],
    ["printf '  quota = 1/0\\nZeroDivisionError' >&2; exit 1", "subject", "ZeroDivisionError"],
    ["exit 75", "infrastructure", "code 75."],
    ["kill -KILL $$", "infrastructure", "was ended by SIGKILL"],
    ['echo "bad $MY_API_KEY" >&2; exit 2', "subject", "bad [redacted]"],
    ["yes", "subject", "16 MiB"],
  ])("classifies the end of `%s`", async (script, kind, message) => {
    const { failure } = await shell(script, {}, { env: { MY_API_KEY: SECRET } });
    expect(await failure()).toEqual({ kind, message: expect.stringContaining(message) });
  });

  it("stops its target when the program is missing", async () => {
    const { failure } = await open({ kind: "command", command: ["./no-such-program"] }, { folder: tempFolder() });
    expect(await failure()).toEqual({ kind: "fatal", message: expect.stringContaining("no-such-program") });
  });

  it("names a folder that has gone", async () => {
    const folder = join(tempFolder(), "gone");
    expect((await (await shell("true", {}, { folder })).failure()).message).toContain(`${folder} does not exist`);
  });

  it("ends at its deadline", async () => {
    expect(await (await shell("sleep 600", { timeoutMs: 30 })).failure()).toMatchObject({ kind: "infrastructure" });
  });

  describe.runIf(process.platform === "linux")("leaves no survivor", () => {
    const FAMILY = `trap '' TERM
      env -i sleep 600 & bare=$!
      setsid sh -c 'echo $$ >escaped; exec sleep 600' &
      until [ -s escaped ]; do sleep 0.01; done
      echo $$ $bare $(cat escaped) >written; mv written pids; wait`;

    async function family(folder) {
      await expect.poll(() => existsSync(join(folder, "pids"))).toBe(true);
      const pids = readFileSync(join(folder, "pids"), "utf8").trim().split(" ");
      expect(pids.filter(isRunning)).toHaveLength(3);
      return pids;
    }

    it("when it is cancelled, though its children ignore SIGTERM or leave its group", async () => {
      const [folder, cancel] = [tempFolder(), new AbortController()];
      const pending = (await shell(FAMILY, {}, { folder })).failure({ signal: cancel.signal });
      const pids = await family(folder);
      cancel.abort();
      expect((await pending).message).toBe("The call was cancelled.");
      await expect.poll(() => pids.filter(isRunning)).toEqual([]);
    });

    it("when it answers with a child still in the background", async () => {
      const { text } = await (await shell("sleep 600 & echo $!")).reply();
      expect(text).toMatch(/^\d+$/);
      await expect.poll(() => isRunning(text)).toBe(false);
    });

    it("when Tenure itself is killed", async () => {
      const folder = tempFolder();
      const program = await bundledCaller({ kind: "command", command: ["sh", "-c", FAMILY] });
      const tenure = spawn(process.execPath, [program], { cwd: folder });
      const pids = await family(folder).finally(() => tenure.kill("SIGKILL"));
      await expect.poll(() => pids.filter(isRunning)).toEqual([]);
    });
  });
});

describe("a module", () => {
  const module = (source, spec = {}) =>
    open({ kind: "module", ...written(`export default ${source}`), ...spec }, { env: { HF_TOKEN: SECRET } });

  it.each([
    ["({ prompt }) => prompt.toUpperCase()", { text: "SAY IT." }],
    ["async () => 42", { text: "42" }],
    ["() => ({ city: 'Oslo' })", { text: '{"city":"Oslo"}' }],
    [
      "() => ({ text: 'a', costUsd: 0.5, finishReason: 'length' })",
      { text: "a", costUsd: 0.5, finishReason: "length" },
    ],
    [`() => "${SECRET}"`, { text: "[redacted]" }],
  ])("answers with %s", async (source, expected) => {
    expect(await (await module(source)).reply()).toMatchObject(expected);
  });

  it.each([
    ["() => { throw new Error('Broken') }", "subject", "Broken"],
    ["async () => { throw Object.assign(new Error('Later'), { retryable: true }) }", "infrastructure", "Later"],
    ["() => { throw Object.assign(new Error('No'), { status: 429 }) }", "rate-limited", "No"],
    ["() => {}", "subject", "returned nothing"],
    ["() => ({ big: 1n })", "subject", "BigInt"],
  ])("fails with %s", async (source, kind, message) => {
    expect(await (await module(source)).failure()).toEqual({ kind, message: expect.stringContaining(message) });
  });

  it("is told of its deadline, and frees its slot without waiting", async () => {
    const source =
      "(() => { let first; return ({ signal }) => first?.aborted ?? new Promise(() => { first = signal }) })()";
    const { failure, reply } = await module(source, { timeoutMs: 20 });
    expect((await failure()).message).toContain("within 20ms");
    expect((await reply()).text).toBe("true");
  });

  it("cannot change the row that others go on to read", async () => {
    const fields = { list: [1] };
    await (await module("({ fields }) => fields.list.push(2)")).reply({ fields });
    expect(fields).toEqual({ list: [1] });
  });

  it("may be CommonJS", async () => {
    const source = written("const all = { grade: () => 1 }; module.exports = all;", "own.cjs");
    expect((await (await open({ kind: "module", ...source, export: "grade" })).reply()).text).toBe("1");
  });

  it.each([
    [() => ({ path: join(tempFolder(), "none.mjs"), export: "default" }), /none\.mjs: there is no such file/],
    [() => written("throw new Error('Set DATABASE_URL')"), /own\.mjs: Set DATABASE_URL/],
    [() => written("export const grade = () => 1"), /no function as its default export\. It exports grade\./],
  ])("says why it cannot be loaded (%#)", async (source, message) => {
    expect(left(await openTarget({ kind: "module", ...source() }, { env: {} })())).toMatchObject({
      kind: "input",
      message: expect.stringMatching(message),
    });
  });
});

describe("one's own scorer", () => {
  const own = (source) => ({ type: "module", ...written(`export default ${source}`) });
  const load = (scorers, timeoutMs = undefined) => loadScorers(scorers, { HF_TOKEN: SECRET }, timeoutMs)();

  it("is found inside combinators, and called with a copy of the case", async () => {
    const [popping, leaking] = [
      own("({ expected }) => expected.pop()"),
      own(`() => ({ pass: true, reason: "${SECRET}" })`),
    ];
    const call = right(await load([{ type: "all", scorers: [popping, { type: "not", scorer: leaking }] }]));
    const input = { expected: [0.5] };
    expect([await call(popping, input), await call(popping, input)]).toEqual([0.5, 0.5]);
    expect(await call(leaking, input)).toEqual({ pass: true, reason: "[redacted]" });
  });

  it("rejects when it throws or hangs", async () => {
    const [throwing, hanging] = [own(`() => { throw new Error("Bad ${SECRET}") }`), own("() => new Promise(() => {})")];
    const call = right(await load([throwing, hanging], 10));
    await expect(call(throwing, {})).rejects.toThrow("Bad [redacted]");
    await expect(call(hanging, {})).rejects.toThrow("no score within 10ms");
  });

  it("is refused before any case when it is no function", async () => {
    expect(left(await load([own("1")])).message).toContain("no function");
  });
});
