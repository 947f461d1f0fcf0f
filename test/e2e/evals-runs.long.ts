import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { newUser } from "../support/tenure.ts";
import { hosted, modelServer, numbers, rowsOf, summarised, writeSuite } from "./evals.fixture.ts";
import { stuckAfterFour } from "./evals-runs.fixture.ts";

describe("an interrupted run", () => {
  it("counts each case and token once in every report, and its past can still be read", async () => {
    const { user, running } = await stuckAfterFour();
    running.child.kill("SIGKILL");
    await running.exited;
    const { position } = await user.json("status");
    const { observed, ...killed } = await user.json("report", "last");
    expect(observed).toEqual({ ownerGone: true });

    const totals = { cases: 10, passed: 10, inputTokens: 40, outputTokens: 30 };
    expect(await summarised(user, "eval", "--resume", "last")).toMatchObject({ code: 0, totals });
    expect(await user.json("report", "last")).toMatchObject({ totals });
    expect((await rowsOf(user)).map(({ usage }) => usage.inputTokens + usage.outputTokens)).toEqual(Array(10).fill(7));
    expect((await user.ok("report", "last", "--format", "csv")).trim().split("\n")).toHaveLength(11);
    expect(await user.json("report", "last", "--at", position)).toEqual(killed);
  });

  it("is taken from a live owner only with --take-over, and that owner stops", async () => {
    const { user, running } = await stuckAfterFour();
    expect(await user.run("eval", "--resume", "last")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--take-over"),
    });
    expect(await summarised(user, "eval", "--resume", "last", "--take-over")).toMatchObject({
      code: 0,
      totals: { passed: 10 },
    });
    expect(await running.done).toMatchObject({
      code: 3,
      stdout: "",
      stderr: expect.stringMatching(/(took|taken) .* over/),
    });
  });
});

describe("large answers", () => {
  it("go in parts beyond 1 MiB, and come back whole for a report and a rescore", async () => {
    const text = `${'"é😀\\\n'.repeat(200_000)}1`;
    const [user, server] = [newUser(), await modelServer(() => ({ text, stream: false }))];
    const suite = writeSuite(user, { rows: numbers(2), scorers: [{ type: "number" }], targets: [hosted("m", server)] });
    await summarised(user, "eval", suite);
    expect(await summarised(user, "rescore", "last", suite)).toMatchObject({ totals: { passed: 1, failed: 1 } });
    expect((await rowsOf(user)).map(({ response }) => response === text)).toEqual([true, true]);
  });
});

it("runs and reports answers that together are twice the heap", async () => {
  const user = newUser({ NODE_OPTIONS: "--max-old-space-size=56" });
  user.write("wordy.mjs", 'export default ({ fields }) => "word ".repeat(100_000) + fields.expected;');
  const suite = writeSuite(user, {
    rows: numbers(224),
    scorers: [{ type: "contains" }],
    targets: [{ name: "m", module: "wordy.mjs" }],
  });
  expect(await summarised(user, "eval", suite)).toMatchObject({ code: 0, totals: { passed: 224 } });
  await user.ok("report", "last", "--out", "cases.jsonl");
  expect(statSync(join(user.folder, "cases.jsonl")).size).toBeGreaterThan(224 * 500_000);
});
