import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { StudyEval } from "@tenure/evals/calls";
import { openStudy } from "@tenure/targets";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { isRunning, left, right, tempFolder } from "./targets.fixture.ts";

const PROGRAM = resolve(import.meta.dirname, "../support/study.mjs");
const SCHEMA = resolve(import.meta.dirname, "../../../shared/data/mira-protocol/schema.json");
const { signal } = new AbortController();

const sum = (fields = {}) => ({
  eval: "sums",
  sample: "7+8",
  target: "exact",
  params: {},
  trial: 0,
  trials: 1,
  ...fields,
});
const fault = (sample) => sum({ eval: "faults", sample });

/** Answers requests 1, 2, … with these results. */
const replying = (...results) =>
  `${results.map((result, n) => `read -r _; echo '${JSON.stringify({ id: n + 1, result })}'`).join("; ")}; cat >/dev/null`;

async function host(modes = [], options = {}) {
  const folder = tempFolder();
  const env = { PATH: process.env.PATH, STUDY_TRACE: join(folder, "trace"), STUDY_API_KEY: "a-long-secret-value" };
  const log = [];
  const command = [process.execPath, PROGRAM, ...modes];
  const study = right(await openStudy({ command, folder, env, onLog: (line) => log.push(line), ...options })());
  onTestFinished(() => study.close());
  const trace = () =>
    readFileSync(env.STUDY_TRACE, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const asked = (method) => trace().filter(({ direction, message }) => direction === "in" && message.method === method);
  return { study, log, folder, trace, asked, run: (studyCase, until = signal) => study.run(studyCase, until)() };
}

describe("a study", () => {
  it("lists its evals with every page of samples", async () => {
    const { study } = await host();
    expect(study).toMatchObject({ name: "arithmetic", scoresApart: true });
    expect(study.evals).toEqual([
      {
        name: "sums",
        samples: ["1+1", "2+3", "7+8", "20+22", "9+9"].map((id, n) => ({ id, tags: n < 2 ? ["easy"] : [] })),
        targets: [
          { name: "exact", provider: "sim", available: true },
          { name: "no-carry", available: true },
          { name: "keyless", provider: "cloud", available: false },
        ],
        axes: { style: ["terse", "wordy"] },
        trials: 2,
        seed: 7,
      },
    ]);
    expect(study.evals.every(StudyEval.is)).toBe(true);
  });

  it("gives the same result in one step or in two", async () => {
    const { study, run } = await host();
    const wordy = sum({ params: { style: "wordy" } });
    const result = right(await run(wordy));
    expect(result).toEqual({
      outcome: "passed",
      reply: {
        text: "It is 15",
        latencyMs: 12,
        usage: { inputTokens: 5, outputTokens: 2 },
        costUsd: 0.25,
        toolCalls: [{ name: "add", arguments: "" }],
      },
      scores: [{ scorer: "equals", outcome: "passed", value: 1, reason: "Expected 15." }],
      prompt: [{ role: "user", content: "7+8" }],
      expected: 15,
    });
    const { transcript, reply } = right(await study.execute(wordy, signal)());
    expect(reply).toEqual(result.reply);
    expect(right(await study.score(wordy, transcript, signal)())).toEqual(result);
    expect(right(await run(sum({ target: "no-carry" }))).outcome).toBe("failed");
    expect(right(await run(sum({ target: "keyless" }))).outcome).toBe("skipped");
  });

  it("has its failures told apart", async () => {
    const { run, log } = await host(["faults"]);
    expect(left(await run(fault("flaky")))).toEqual({ kind: "infrastructure", message: "The sandbox is not up." });
    expect(left(await run(fault("throttled"))).kind).toBe("rate-limited");
    expect(left(await run(fault("broken"))).kind).toBe("subject");
    expect(left(await run(fault("outage"))).kind).toBe("infrastructure");
    expect(right(await run(fault("gives-up")))).toMatchObject({ outcome: "failed", error: "Out of turns." });
    expect(right(await run(fault("unscorable"))).outcome).toBe("errored");
    expect(right(await run(fault("partly-scored")))).toMatchObject({
      outcome: "passed",
      scores: [{ outcome: "passed" }, { outcome: "unscored", value: null }],
    });
    expect(right(await run(fault("leaks"))).reply.text).toBe("The key is [redacted]");
    expect(right(await run(fault("chatty"))).outcome).toBe("passed");
    expect(log).toEqual(["a stray print", "thinking"]);
  });

  it("answers out of order, and is told to cancel what is no longer wanted", async () => {
    const { run, asked } = await host(["faults"]);
    const cancel = new AbortController();
    const hanging = run(fault("hangs"), cancel.signal);
    expect(right(await run(sum())).outcome).toBe("passed");
    cancel.abort();
    expect(left(await hanging).message).toBe("The call was cancelled.");
    await expect
      .poll(() => asked("cancel").map(({ message }) => message.params))
      .toEqual([{ id: asked("run")[0].message.id }]);
  });

  it("needs only the base methods, and is then sent no others", async () => {
    const { study, run, trace, asked } = await host(["plain", "faults"]);
    expect(study).toMatchObject({ scoresApart: false, evals: [{ axes: {}, trials: 1 }, { name: "faults" }] });
    const cancel = new AbortController();
    const hanging = run(fault("hangs"), cancel.signal);
    await expect.poll(() => asked("run")).toHaveLength(1);
    cancel.abort();
    await hanging;
    expect(right(await run(sum())).outcome).toBe("passed");
    const requests = trace().filter(({ direction }) => direction === "in");
    expect(requests.map(({ message }) => message.method)).toEqual(["initialize", "list", "run", "run"]);
  });

  it.each([
    ["one deadline if it cannot cancel", [], 1],
    ["two if it ignores a cancel", ["cancel"], 2],
  ])("is started again when it stops answering: after %s", async (_, capabilities, deadlines) => {
    const command = `echo started; ${replying({ protocol_version: "1.1", capabilities }, { evals: [] })}`;
    const { run, log } = await host([], { command, timeoutMs: 20 });
    for (let call = 0; call < deadlines; call++) expect(left(await run(sum())).message).toContain("within 20ms");
    expect(log).toEqual(["started"]);
    await run(sum());
    expect(log).toEqual(["started", "started"]);
  });

  it("settles every call when it dies, and is started again once", async () => {
    const { run, asked } = await host(["faults"]);
    const failures = (await Promise.all([run(fault("hangs")), run(fault("dies"))])).map(left);
    const death = { kind: "infrastructure", message: "The study exited with code 3: Out of memory" };
    expect(failures).toEqual([death, death]);
    const results = await Promise.all([run(sum()), run(sum()), run(sum())]);
    expect(results.map((result) => right(result).outcome)).toEqual(["passed", "passed", "passed"]);
    expect(asked("initialize")).toHaveLength(2);
  });

  it("stops its targets when it cannot be started again", async () => {
    const command = `test -e spoilt && exit 9; exec "${process.execPath}" "${PROGRAM}" faults`;
    const { run, folder } = await host([], { command });
    writeFileSync(join(folder, "spoilt"), "");
    await run(fault("dies"));
    expect(left(await run(sum()))).toEqual({ kind: "fatal", message: "The study exited with code 9." });
  });

  it("is killed when it outstays its closing, and is not started again", async () => {
    const command = `"${process.execPath}" "${PROGRAM}"; echo $$ >pid; exec sleep 600`;
    const { study, run, folder } = await host([], { command });
    await study.close();
    expect(left(await run(sum())).message).toBe("The study was closed.");
    const pid = join(folder, "pid");
    await expect.poll(() => existsSync(pid) && isRunning(readFileSync(pid, "utf8").trim())).toBe(false);
  });

  it.skipIf(!existsSync(SCHEMA))("and Tenure exchange only what Mira's schema allows (needs shared data)", async () => {
    const { study, run, trace, asked } = await host(["faults"]);
    const trial = sum({ params: { style: "terse", depth: 2 }, trial: 1, trials: 2, seed: 8 });
    await study.score(trial, right(await study.execute(trial, signal)()).transcript, signal)();
    const cancel = new AbortController();
    const hanging = run(fault("hangs"), cancel.signal);
    for (const sample of ["flaky", "outage", "partly-scored"]) await run(fault(sample));
    cancel.abort();
    await hanging;
    await study.close();
    expect(asked("cancel")).toHaveLength(1);

    const ajv = new Ajv2020({ validateFormats: false }).addSchema(JSON.parse(readFileSync(SCHEMA, "utf8")), "mira");
    const check = (shape, value) =>
      shape && expect(ajv.validate(`mira#/$defs/${shape}`, value), ajv.errorsText()).toBe(true);
    const shapes = {
      initialize: [undefined, "InitializeResult"],
      list: [undefined, "ListResult"],
      list_samples: ["ListSamplesParams", "ListSamplesResult"],
      run: ["RunParams", "RunResult"],
      execute: ["RunParams", "ExecuteResult"],
      score: ["ScoreParams", "RunResult"],
      cancel: ["CancelParams", "CancelResult"],
    };
    const methodOf = new Map();
    for (const { direction, message } of trace()) {
      if (direction === "in") methodOf.set(message.id, message.method);
      const [params, result] = shapes[methodOf.get(message.id)] ?? ["EventParams"];
      check(direction === "in" ? "Request" : message.method ? "Notification" : "Response", message);
      if (message.method) check(params, message.params);
      if (message.result) check(result, message.result);
    }
    expect(new Set(methodOf.values())).toEqual(new Set(Object.keys(shapes)));
  });
});

describe("a program that is no proper study", () => {
  const hello = { protocol_version: "1.7" };
  const listing = (fields) => ({ evals: [{ name: "e", samples: [{ id: "a" }], targets: [], ...fields }] });

  it.each([
    ["is missing", "./no-such-study", /code 127.*no-such-study/],
    ["speaks another major version", replying({ protocol_version: "2.0" }), /speaks Mira 2\.0/],
    [
      "leaves a field out",
      replying(hello, listing({ targets: [{}] })),
      /result\.evals\.0\.targets\.0\.label is missing/,
    ],
    [
      "mistypes a field",
      replying(hello, listing({ trials: "2" })),
      /result\.evals\.0\.trials should be a whole number/,
    ],
    ["repeats a sample", replying(hello, listing({ next_cursor: "c" }), { samples: [{ id: "a" }] }), /"a" twice/],
    [
      "pages in a circle",
      replying(hello, listing({ next_cursor: "c" }), { samples: [], next_cursor: "c" }),
      /cursor "c" twice/,
    ],
    ["writes an endless line", "yes | tr -d '\\n'", /more than 16 MiB/],
  ])("is refused when it %s", async (_, command, message) => {
    const error = left(await openStudy({ command, folder: tempFolder(), env: { PATH: process.env.PATH } })());
    expect(error).toMatchObject({ kind: "input", message: expect.stringMatching(message) });
  });

  it("can be given up while it stays silent", async () => {
    const cancel = new AbortController();
    const onLog = () => cancel.abort();
    const options = { command: "echo up; cat >/dev/null", folder: tempFolder(), env: { PATH: process.env.PATH } };
    expect(left(await openStudy({ ...options, onLog, signal: cancel.signal })()).message).toContain("cancelled");
  });
});
