import { existsSync } from "node:fs";
import { join } from "node:path";
import { anytimeMargin } from "@tenure/evals/statistics";
import { expect, it } from "vitest";
import { newUser, ROOT } from "../support/tenure.ts";
import { echo, hosted, modelServer, numbers, rowsOf, summarised, writeSuite } from "./evals.fixture.ts";
import { expectNothingHeld, userWithIsland } from "./evals-serve.fixture.ts";

const GSM8K = join(ROOT, "../shared/data/gsm8k/example_model_solutions.jsonl");

/** Echoes, once it has loaded. */
function loading(name: string, ms: number, needs = { units: 1 }) {
  const command = [process.execPath, join(ROOT, "test/support/slot-server.mjs"), "{{port}}", "8", "0", `${ms}`];
  return { name, api: "openai", model: name, serve: { needs, command } };
}

it("stops calling once the comparison is settled, says so in each report, and can be finished", async () => {
  const quick = await modelServer(echo);
  const slow = await modelServer(async (call) => {
    await new Promise((done) => setTimeout(done, 5));
    return Number(echo(call)) % 2 ? "no" : echo(call);
  });
  const user = newUser();
  const suite = writeSuite(user, {
    rows: numbers(400),
    targets: [hosted("old", quick), hosted("new", slow)],
    threshold: 0,
  });

  const run = await summarised(user, "eval", suite, "--baseline", "old", "--until-decided");
  expect(run).toMatchObject({
    code: 0,
    stoppedEarly: { baseline: "old", comparisons: [{ target: "new", verdict: "worse" }] },
  });
  const [{ pairs, interval }] = run.stoppedEarly.comparisons;
  expect(Math.max(quick.requests.length, slow.requests.length)).toBeLessThanOrEqual(pairs + 16);
  expect(await user.ok("report", "last", "--format", "md")).toMatch(/Stopped early: new is worse than old/);
  const junit = await user.ok("report", "last", "--format", "junit");
  expect(junit).not.toContain("<error");
  expect(junit).toContain('name="stoppedEarly" value="new is worse than old');
  const gate = await summarised(user, "compare", "last", "--baseline", "old", "--fail-on-regression");
  expect(gate).toMatchObject({
    code: 1,
    comparisons: [{ interval, verdict: "worse", stoppedEarly: true, decided: { pairs } }],
  });
  expect(await summarised(user, "compare", "last", "--baseline", "new")).toMatchObject({
    comparisons: [{ interval: [-interval[1], -interval[0]], verdict: "better", decided: { pairs } }],
  });

  const refusal = { code: 2, stderr: expect.stringContaining("`--until-decided --reuse") };
  expect(await user.run("rescore", "last", suite)).toMatchObject(refusal);

  const finished = await summarised(user, "eval", "--resume", "last");
  expect([finished.totals.passed, finished.totals.pending, finished.stoppedEarly]).toEqual([600, 0, undefined]);
  expect([quick.requests.length, slow.requests.length]).toEqual([400, 400]);
});

it("still fails the gate on a lower mean score, and widens a judge's interval too", async () => {
  const user = newUser();
  user.write("grade.mjs", "export default ({ response }) => Number(response);");
  const suite = writeSuite(user, {
    rows: numbers(200).map((row) => ({ ...row, old: "1", new: "0.5" })),
    scorers: [{ type: "module", path: "grade.mjs" }],
    targets: ["old", "new"].map((name) => ({ name, recorded: name })),
    judges: [hosted("referee", await modelServer(() => "VERDICT: TIE"))],
  });
  await user.ok("eval", suite, "--baseline", "old", "--until-decided", "--margin", "0.1");

  const gate = await user.run("compare", "last", "--baseline", "old", "--fail-on-regression");
  expect(gate).toMatchObject({ code: 1, stdout: expect.stringMatching(/1\.000 +inconclusive\n.*mean score.*worse\n/) });
  const judged = await summarised(user, "compare", "last", "--baseline", "old", "--judge", "referee");
  const [{ pairs, preference, verdict, results }] = judged.comparisons;
  expect([verdict, results[0].verdict]).toEqual(["worse", "worse"]);
  expect(preference.interval[1]).toBeCloseTo(0.5 + anytimeMargin(pairs, 0.05));
});

it("does not run the baseline on for a target that is skipped or has stopped", async () => {
  const [old, rival] = [await modelServer(echo), await modelServer(() => "no")];
  const user = newUser();
  const keyless = (name: string, optional: boolean) => hosted(name, rival, { apiKeyEnv: "UNSET_KEY", optional });
  const targets = [hosted("old", old), hosted("new", rival), keyless("spare", true), keyless("broken", false)];
  const suite = writeSuite(user, { rows: numbers(400), targets, threshold: 0 });
  const run = (names: string) =>
    summarised(user, "eval", suite, "--baseline", "old", "--until-decided", "--targets", names);

  expect(await run("old,new,spare")).toMatchObject({ code: 0, stoppedEarly: { comparisons: [{ target: "new" }] } });
  expect(await run("old,broken")).toMatchObject({ code: 3 });
  expect(old.requests.length).toBeLessThan(200);
});

it("waits for a server that is loading, and not for one that reused responses have made needless", async () => {
  const user = await userWithIsland();
  const rows = numbers(400).map((row) => ({ ...row, old: "no" }));
  const run = (ours: object, ...more: string[]) => {
    const suite = writeSuite(user, { rows, targets: [{ name: "old", recorded: "old" }, ours], threshold: 0 });
    return summarised(user, "eval", suite, "--baseline", "old", "--until-decided", ...more);
  };
  const decided = { code: 0, stoppedEarly: { comparisons: [{ verdict: "better" }] } };

  const first = await run(loading("ours", 500));
  expect(first).toMatchObject(decided);
  expect(first.targets[0].failed).toBeLessThan(100);
  expect(await run(loading("ours", 500, { units: 4 }), "--reuse", "last", "--wait", "1h")).toMatchObject(decided);
  await expectNothingHeld(user);
});

it("decides between servers that have to take turns", async () => {
  const user = await userWithIsland();
  const rows = numbers(400).map((row) => ({ ...row, old: "no" }));
  const targets = [{ name: "old", recorded: "old" }, ...["a", "b"].map((name) => loading(name, 0, { units: 2 }))];
  const suite = writeSuite(user, { rows, targets, threshold: 0 });
  const run = await summarised(user, "eval", suite, "--baseline", "old", "--until-decided");
  expect(run.stoppedEarly.comparisons).toMatchObject([{ verdict: "better" }, { verdict: "better" }]);
  expect(run.totals.pending).toBeGreaterThan(900);
  await expectNothingHeld(user);
});

it.each([
  ["an answer", "", "passed"],
  ["reasoning", "Hm.</think>", "failed"],
])("does not wait for the run's end to score a cut-off response as %s", async (_, opening, outcome) => {
  const user = newUser();
  user.write(
    "model.mjs",
    `export default ({ fields: { expected } }) =>
      expected % 4 ? "${opening}no" : { text: expected, finishReason: "length" };`,
  );
  const targets = [
    { name: "old", recorded: "expected" },
    { name: "new", module: "model.mjs" },
  ];
  const suite = writeSuite(user, { rows: numbers(400), targets, threshold: 0 });
  const run = await summarised(user, "eval", suite, "--baseline", "old", "--until-decided");
  expect(run).toMatchObject({ code: 0, stoppedEarly: { comparisons: [{ verdict: "worse" }] } });
  const cutOff = (await rowsOf(user)).filter(({ cutOff }) => cutOff);
  expect([...new Set(cutOff.map((row) => row.outcome))]).toEqual([outcome]);
});

it("says that a served judge keeps it from stopping", async () => {
  const user = await userWithIsland();
  const suite = writeSuite(user, {
    rows: numbers(2),
    scorers: [{ type: "judge", judge: "referee", rubric: "It is right." }],
    targets: ["old", "new"].map((name) => ({ name, recorded: "expected" })),
    judges: [loading("referee", 0)],
  });
  const { stderr } = await user.run("eval", suite, "--baseline", "old", "--until-decided");
  expect(stderr).toContain("--until-decided cannot stop");
});

it.skipIf(!existsSync(GSM8K))("tells two of GSM8K's models apart on a tenth of its samples", async () => {
  const user = newUser();
  const evals = [{ name: "gsm8k", dataset: { path: GSM8K, expected: "ground_truth" }, scorers: ["number"] }];
  const targets = ["6b_finetuning", "175b_verification"].map((name) => ({ name, recorded: `${name}.solution` }));
  const suite = user.write("suite.json", JSON.stringify({ evals, targets }));
  const run = await summarised(user, "eval", suite, "--baseline", "6b_finetuning", "--until-decided");
  expect(run.stoppedEarly.comparisons).toMatchObject([{ verdict: "better" }]);
  expect(Math.max(...run.targets.map(({ passed, failed }) => passed + failed))).toBeLessThanOrEqual(131);
});
