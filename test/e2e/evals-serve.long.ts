import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { jsonLines, ROOT } from "../support/tenure.ts";
import { asJsonLines, isAlive, numbers, rowsOf, summarised, writeSuite } from "./evals.fixture.ts";
import { expectNothingHeld, served, startsIn, traceOf, userWithIsland } from "./evals-serve.fixture.ts";

const SOLUTIONS = join(ROOT, "../shared/data/gsm8k/example_model_solutions.jsonl");
const PUBLISHED = { "6b_finetuning": 286, "6b_verification": 515, "175b_finetuning": 458, "175b_verification": 742 };
const CONCURRENCY = 8;

describe.skipIf(!existsSync(SOLUTIONS))("GSM8K on four served models (needs ../shared/data/gsm8k)", () => {
  async function gsm8k() {
    const user = await userWithIsland();
    const dataset = { path: SOLUTIONS, expected: "ground_truth" };
    const evals = [{ name: "gsm8k", dataset, prompt: "{{question}}", scorers: [{ type: "number" }] }];
    const targets = Object.keys(PUBLISHED).map((name) => served(name, SOLUTIONS, `${name}.solution`));
    user.write("suite.json", JSON.stringify({ evals, targets, threshold: 0.2 }));
    return user;
  }

  function expectPublishedResults({ code, status, totals, results }) {
    // The servers count a character as a token.
    const rows = jsonLines(readFileSync(SOLUTIONS, "utf8"));
    const lengthOf = (texts) => texts.join("").length;
    const inputTokens = 4 * lengthOf(rows.map((row) => row.question));
    const outputTokens = lengthOf(rows.flatMap((row) => Object.keys(PUBLISHED).map((name) => row[name].solution)));
    expect(Object.fromEntries(results.map(({ target, passed }) => [target, passed]))).toEqual(PUBLISHED);
    expect(totals).toMatchObject({ cases: 5276, passed: 2001, failed: 3275, pending: 0, inputTokens, outputTokens });
    expect({ code, status }).toEqual({ code: 0, status: "complete" });
  }

  it("reproduces the published scores in turns, and reports the same without snapshots", async () => {
    const user = await gsm8k();
    expectPublishedResults(await summarised(user, "eval", "suite.json"));
    await expectNothingHeld(user);

    const claims = new Map(startsIn(user).map(({ field, claim }) => [field.replace(".solution", ""), claim]));
    const rows = await rowsOf(user);
    expect(new Set(claims.values()).size).toBe(4);
    expect(rows.filter((row) => row.claim === claims.get(row.target))).toHaveLength(5276);
    const turns = traceOf(user).filter(({ field }, index, all) => field !== all[index - 1]?.field);
    expect(turns).toHaveLength(4);

    const answers = async () => [await user.json("report", "last"), await user.json("runs"), await user.json("status")];
    const before = await answers();
    rmSync(join(user.home, "snapshots"), { recursive: true });
    expect(await answers()).toEqual(before);
    expect(await rowsOf(user)).toEqual(rows);
  });

  it("gives the same totals when it is killed at random moments and resumed", async () => {
    const user = await gsm8k();
    const bytesPerCall = 85;
    const moments = fc.sample(fc.integer({ min: 1, max: 4500, noBias: true }), 3).sort((a, b) => a - b);
    const recorded = new Map();
    let calls = 0;
    for (const [index, moment] of moments.entries()) {
      const what = index === 0 ? ["suite.json"] : ["--resume", "last"];
      const running = user.start("eval", ...what, "-j", String(CONCURRENCY));
      await running.shows(/run \w+[:,]/);
      await expect
        .poll(() => statSync(join(user.folder, "trace.jsonl")).size, { interval: 3 })
        .toBeGreaterThan(moment * bytesPerCall);
      running.child.kill("SIGKILL");
      await running.exited;
      await expect.poll(() => startsIn(user).filter(({ started }) => isAlive(started))).toEqual([]);

      const rows = await rowsOf(user);
      const callsNow = traceOf(user).filter((entry) => entry.asked).length;
      expect(callsNow - calls - (rows.length - recorded.size)).toBeLessThanOrEqual(2 * CONCURRENCY);
      calls = callsNow;
      for (const row of rows) if (!recorded.has(row.key)) recorded.set(row.key, row);
      expect(rows).toHaveLength(recorded.size);
    }

    expectPublishedResults(await summarised(user, "eval", "--resume", "last"));
    expect(traceOf(user).filter((entry) => entry.asked).length - calls).toBe(5276 - recorded.size);
    const kept = (await rowsOf(user)).filter(({ key }) => recorded.has(key));
    expect(new Map(kept.map((row) => [row.key, row]))).toEqual(recorded);
    await expectNothingHeld(user);
  });
});

describe("a served target", () => {
  const ours = (more = {}) => served("ours", "data.jsonl", "expected", more);

  it.each([
    ["dies-once", "exited with code 7"],
    ["sickens-once", "was not ready at /health within 3s: it answers HTTP 503"],
  ])("that %s is started again under the same claim, and no case pays for that", async (fault, cause) => {
    const user = await userWithIsland(fault);
    const suite = writeSuite(user, { targets: [ours(fault === "dies-once" ? {} : { readyTimeout: "3s" })] });
    const run = await summarised(user, "eval", suite, "--max-retries", "0", "-j", "1");
    expect(run).toMatchObject({ code: 0, totals: { passed: 10 } });
    expect(run.stderr).toContain(`ours: its server ${cause}. Starting it again.`);
    expect(startsIn(user).map(({ claim }) => claim)).toEqual(Array(2).fill((await rowsOf(user))[0].claim));
    await expectNothingHeld(user);
  });

  it("is given up after three restarts, with its cases left to resume", async () => {
    const user = await userWithIsland("always-dies");
    const suite = writeSuite(user, { rows: numbers(40), targets: [ours()] });
    const run = await summarised(user, "eval", suite, "-j", "1");
    expect(run).toMatchObject({ code: 3, totals: { passed: 12, errored: 0, pending: 28 } });
    expect(run.targets[0].note).toMatch(/exited with code 7 after 3 restarts/);
    await expectNothingHeld(user);
  });

  it.each([
    ["crashes-at-start", {}, /exited with code 1 before it was ready.*CUDA out of memory.*tenure logs/],
    ["never-ready", { readyTimeout: "300ms" }, /not ready at \/health within 300ms/],
  ])("that %s is stopped with the cause, while other targets finish", async (fault, more, cause) => {
    const user = await userWithIsland(fault);
    const run = await summarised(
      user,
      "eval",
      writeSuite(user, { targets: [ours(more), { name: "old", recorded: "expected" }] }),
    );
    expect(run).toMatchObject({ code: 3, totals: { passed: 10, pending: 10 } });
    expect(run.targets[0].note).toMatch(cause);
    await expectNothingHeld(user);
  });

  it("leaves no child behind, not even one that ignores SIGTERM", async () => {
    const user = await userWithIsland("stubborn-child");
    expect(await summarised(user, "eval", writeSuite(user, { targets: [ours()] }))).toMatchObject({ code: 0 });
    expect(startsIn(user)).toHaveLength(2);
    await expectNothingHeld(user);
  });

  it("takes no slot while it waits for units, gives up after --wait, and is finished by a resume", async () => {
    const user = await userWithIsland();
    const holder = user.start("run", "--units", "2", "--", "sh", "-c", "echo held; cat");
    await holder.shows("held");
    const suite = writeSuite(user, { targets: [ours(), { name: "cat", command: "cut -c5-" }] });
    const run = await summarised(user, "eval", suite, "-j", "1", "--wait", "200ms");
    expect(run).toMatchObject({
      code: 3,
      targets: [{ pending: 10, note: expect.stringMatching(/no units in time/) }, { passed: 10 }],
    });

    const resumed = user.start("eval", "--resume", "last");
    await resumed.shows("ours: waiting");
    holder.child.stdin.end();
    expect(await resumed.done).toMatchObject({ code: 0, stdout: expect.stringContaining("20 passed") });
  });

  it("takes turns with two served judges of one combinator, on units that fit only one of them", async () => {
    const user = await userWithIsland();
    const rows = numbers(100);
    const verdict = (passes) => `VERDICT: ${passes ? "PASS" : "FAIL"}`;
    const rubric = (row) =>
      `Rubric:\nIt is right.\n\n${JSON.stringify({ prompt: row.question, reference: row.expected, response: row.expected }, null, 2)}`;
    user.write(
      "verdicts.jsonl",
      asJsonLines(
        rows.map((row, index) => ({ question: rubric(row), kind: verdict(index < 70), harsh: verdict(index >= 20) })),
      ),
    );
    const names = ["kind", "harsh"];
    const scorers = [
      { type: "all", scorers: names.map((judge) => ({ type: "judge", judge, rubric: "It is right." })) },
    ];
    const judges = names.map((name) => served(name, "verdicts.jsonl", name));
    const run = await summarised(user, "eval", writeSuite(user, { rows, scorers, judges, targets: [ours()] }));
    expect(run).toMatchObject({ code: 1, totals: { passed: 50, failed: 50 } });
    expect(traceOf(user).filter((entry) => entry.asked)).toHaveLength(100 + 100 + 70);
    await expectNothingHeld(user);
  });
});
