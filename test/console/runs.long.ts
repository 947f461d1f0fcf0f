import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { writeRun } from "../bench/large-run.ts";
import { echo, hosted, modelServer, never, numbers, summarised, writeSuite } from "../e2e/evals.fixture.ts";
import { userWithIsland } from "../e2e/evals-serve.fixture.ts";
import { HOSTILE } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { newUser, ROOT } from "../support/tenure.ts";
import { expectAccessible, openConsole } from "./console.fixture.ts";

const TUNED = "an-organisation/a-model-with-a-very-long-name-70b-instruct/checkpoint-12000";
const SAMPLES = numbers(60).map((row, index) => ({ ...row, size: index < 9 ? "small" : "large" }));

const suiteOf = (user, targets, more = {}) => {
  const evals = [{ name: "say", samples: SAMPLES, prompt: "{{question}}", scorers: ["number"], ...more }];
  return user.write("suite.json", JSON.stringify({ name: "numbers", threshold: 0.5, evals, targets }));
};

const rowsIn = (region) => region.locator("tbody tr");

describeInBrowser("the console's Runs", () => {
  test("say which model is better, what got worse, and why a case failed", async () => {
    const models = await modelServer(({ model, prompt, index }) => {
      const n = Number(echo({ prompt }));
      if (index === 3) return { status: 429, headers: { "retry-after-ms": "1" } };
      if (model === "broken" && n > 9) return { status: 500 };
      const isWrong = model === TUNED ? n % 2 === 0 : model === "base" && n === 1;
      return isWrong ? `I am sure that ${HOSTILE} is 0.` : `I am sure that it is ${n}.`;
    });
    const user = newUser();
    const earlier = await summarised(user, "eval", suiteOf(user, [hosted("old", models), hosted("older", models)]));
    const targets = [hosted("broken", models), hosted(TUNED, models), hosted("base", models)];
    const { run } = await summarised(
      user,
      "eval",
      suiteOf(user, targets, { groupBy: "size" }),
      "--max-retries",
      "0",
      "--no-adaptive",
    );
    const { page, problems, text, region, follow, server } = await openConsole(user, `/runs/${earlier.run}`);
    await text(region("Providers")).toContain("1 refusal");

    await follow("Runs");
    await text(rowsIn(page).first()).toContain("broken 100.0% not ranked: 51 errored, 9 scored");
    await expectAccessible(page);
    await follow(run.slice(0, 8));
    await text(rowsIn(region("Targets")).nth(0)).toMatch(/^1\s+base\s+98\.3%\s+met\s+59\s+1\s/);
    await text(rowsIn(region("Targets")).nth(2)).toMatch(
      /^–\s+broken\s+100\.0% not ranked: 51 errored, 9 scored\s+undecided/,
    );
    await text(region("Scores")).toMatch(/50\.0%\s+37\.\d% to 62\.\d%/);
    expect(await region("Scores").locator(".rate").count()).toBe(2);
    await text(region("say by group")).toMatch(/small\s+100\.0% of 9\s+55\.6% of 9\s+88\.9% of 9/);
    const isWhole = (name) => name.scrollWidth <= name.clientWidth;
    expect(
      await Promise.all(
        (await page.locator(".whole-name", { hasText: TUNED }).all()).map((name) => name.evaluate(isWhole)),
      ),
    ).toEqual([true, true]);
    await expectAccessible(page);

    await rowsIn(region("Targets")).first().getByRole("link", { name: "As baseline" }).click();
    await text(region("Comparison")).toMatch(
      /broken against base[\s\S]*not ranked[\s\S]*12000 against base[\s\S]*worse/,
    );
    await follow("Show what changed");
    const changes = region("What changed");
    await text(changes).toMatch(/Worse 30\s+Better 1/);
    const [before, after] = ["baseline", "candidate"].map((side) => region(`Response of the ${side}`).first());
    expect(await before.locator("del").allInnerTexts()).toEqual(["it", "2"]);
    expect(await after.locator("ins").allInnerTexts()).toEqual([expect.stringContaining(HOSTILE), "0"]);
    expect((await before.boundingBox()).y).toBe((await after.boundingBox()).y);
    await expectAccessible(page);
    await follow("Last");
    await text(changes).toMatch(/say\/60[\s\S]*21 to 30 of 30/);

    await changes.getByRole("article", { name: "say/60" }).getByRole("link", { name: TUNED }).click();
    await text(region("Reason of number")).toContain("60");
    await text(region("Response")).toBe(`I am sure that ${HOSTILE} is 0.`);
    await text(region("The same sample")).toMatch(/broken errored\s+base passed/);
    await expectAccessible(page);

    await page.goto(`${server.url}/runs/${run}?view=compare`);
    await region("A baseline from another run")
      .getByRole("link", { name: /^older/ })
      .click();
    await page.getByLabel("Candidate", { exact: true }).selectOption("base");
    await text(region("Comparison")).toMatch(
      new RegExp(`Change the baseline\\s+base against older of run ${earlier.run.slice(0, 8)}`),
    );
    await text(changes).toMatch(/Worse 1\s+Better 0\s+say\/1\s/);
    expect(problems).toEqual([]);
  });

  test("lead to all of a sample's cases, when they are too many to show beside one", async () => {
    const user = newUser();
    const suite = suiteOf(user, [{ name: "copy", recorded: "question" }]);
    const { run } = await summarised(user, "eval", suite, "--limit", "2", "--trials", "25");
    const { region, follow } = await openConsole(user, `/runs/${run}?view=cases&case=0`);
    await follow("There are more: list them all");
    await expect.poll(() => rowsIn(region("Cases")).count()).toBe(25);
  });

  test("search the prompts, responses and reasons of every case", async () => {
    const user = newUser();
    const run = await writeRun(user, 20_000);
    const { page, text, region, follow, server } = await openConsole(user, `/runs/${run}?view=cases`);
    // One event holds every target's first cases, so a search that reads no other has already found the last target's.
    const hurried = await server.json(`/api/runs/${run}/cases?search=@tuned&searchMs=0&limit=1`);
    expect(hurried).toMatchObject({ cases: [{ key: "sums/1@tuned" }], searched: { of: 20_000 } });

    await follow("Last");
    await text(region("Cases")).toMatch(/sums\/5000\s+tuned[\s\S]*19,951 to 20,000 of 20,000/);
    for (const [search, found] of [
      ["WHAT IS 4999 +", /sums\/5000\s+tuned.*Prompt: What is 4999 \+/s],
      ["start from 4998 and", /sums\/4999\s+tuned.*Response: Start from 4998 and/s],
      ["expected 500", /Scores: number failed: Expected 500/],
      ["nowhere", /No case matches/],
    ]) {
      await page.getByRole("searchbox").fill(search);
      await text(region("Cases")).toMatch(found);
    }
  });

  test("list long responses in whole pages, and show a match deep inside one", async () => {
    const filler = "Let me think. ".repeat(4000);
    const models = await modelServer((call) => `${filler}Aha, step ${echo(call)}! ${filler}`);
    const user = newUser();
    await summarised(user, "eval", suiteOf(user, [hosted("thinker", models)]));
    const { page, text, region } = await openConsole(user, "/runs/last?view=cases");
    await text(region("Cases")).toContain("1 to 50 of 60");
    await page.getByRole("searchbox").fill("AHA, STEP 57!");
    await text(region("Cases")).toMatch(/Response: ….*Let me think\. Aha, step 57! Let me think.*…/s);
  });

  test("follow a run as the command line does, and call it incomplete once it is killed", async () => {
    let open: () => void;
    const opened = new Promise<void>((resolve) => {
      open = resolve;
    });
    const models = await modelServer(async ({ model, prompt }) => {
      const n = Number(echo({ prompt }));
      if (n > 10) await (n > 40 ? never() : opened);
      return n === 1 ? { status: 500 } : String(model === "new" && n % 2 === 0 ? 0 : n);
    });
    const user = newUser();
    const suite = writeSuite(user, { rows: numbers(50), targets: [hosted("old", models), hosted("new", models)] });
    const running = user.start("eval", suite, "--max-retries", "0", "-j", "100");
    await running.shows("100 cases");
    const { page, text, region, figure } = await openConsole(user, "/runs/last?view=compare&baseline=last:old");

    await text(figure("Done")).toContain("18 of 100");
    expect(await user.ok("runs")).toMatch(/running\s+18\/100/);
    await text(region("Comparison")).toContain("Candidate: not ranked: 1 errored, 40 pending, 9 scored.");
    await text(region("What changed")).toContain("Worse 5");
    open();
    await text(figure("Done")).toContain("78 of 100");
    await text(region("Comparison")).toMatch(/worse\s+39\s/);
    await text(region("What changed")).toContain("Worse 20");

    running.child.kill("SIGKILL");
    await running.exited;
    await text(page.locator(".heading .badge")).toBe("incomplete");
    await text(page.getByRole("status")).toMatch(/its process has died.*tenure eval --resume/);
    expect(await user.ok("runs")).toMatch(/incomplete \(interrupted\)\s+78\/100/);
    expect((await user.run("report", "last", "--format", "csv")).stderr).toContain("Incomplete");
    await user.ok("report", "last", "--out", "report.html");
    await page.goto(pathToFileURL(join(user.folder, "report.html")).href);
    await text(page.locator("h1 .badge")).toBe("incomplete");
  });

  test("show grades, reasoning, tool calls, endings, reuse and erasure", async () => {
    const models = await modelServer(({ prompt }) => {
      if (prompt === "Say 1") return { text: "", toolCalls: [{ name: "look", arguments: '{"for":1}' }] };
      if (prompt === "Say 2") return { text: "It is", reasoning: "Hard to say.", finishReason: "length" };
      return prompt === "Say 3" ? { text: "No.", finishReason: "content_filter" } : "1";
    });
    const user = newUser();
    user.write("tools.mjs", 'export const look = () => "Found a one.";');
    user.write("grade.mjs", "export default () => ({ pass: true, score: 0.75 });");
    const more = { tools: { module: "tools.mjs" }, scorers: [{ type: "module", path: "grade.mjs" }] };
    const suite = suiteOf(user, [hosted("agent", models)], { ...more, samples: numbers(4) });
    const first = await summarised(user, "eval", suite);
    const { run } = await summarised(user, "eval", suite, "--reuse", "last");
    const { page, text, region, figure, follow } = await openConsole(user, `/runs/${run}`);

    await text(region("Scores")).toMatch(/mean score 0\.\d+ .* 1 cut off · 1 refused/);
    await text(page.locator(".heading")).toContain(`4 responses from ${first.run.slice(0, 8)}`);
    await figure("Cut off").getByRole("link").click();
    await text(rowsIn(region("Cases"))).toMatch(/^say\/2\s+agent\s+\w+ cut off reused/);
    await follow("say/2");
    await text(region("Reasoning")).toBe("Hard to say.");
    await follow("Clear");
    await follow("say/1");
    await text(region("Transcript")).toMatch(/user\s+Say 1\s+assistant\s+look\(\{"for":1\}\)\s+tool\s+Found a one\./);
    await expectAccessible(page);

    await user.ok("erase", run);
    await text(page.getByRole("complementary", { name: "Case" })).toMatch(/0\.750[\s\S]*Prompt and response: erased/);
    await text(page.locator("main")).not.toMatch(/Say 1|Found a one|It is/);
    await text(page.getByRole("status")).toContain("The text of this run was erased");
  });

  test("show replicas, a limit that follows throughput, and an early stop", async () => {
    const user = await userWithIsland();
    const command = [process.execPath, join(ROOT, "test/support/slot-server.mjs"), "{{port}}", "2", "5"];
    const ours = { name: "ours", api: "openai", model: "m", serve: { command, replicas: 2 } };
    const suite = writeSuite(user, {
      rows: numbers(400),
      targets: [{ name: "old", recorded: { field: "question" } }, ours],
    });
    await summarised(user, "eval", suite, "-j", "auto", "--baseline", "old", "--until-decided");
    const { page, text, region } = await openConsole(user, "/runs/last");

    await text(page.getByRole("status")).toContain("Stopped early: ours is better than old");
    await text(rowsIn(region("Targets")).first()).toMatch(/^1\s+ours\s+100\.0%\s+met/);
    await text(region("Providers")).toMatch(/ours\s+limit \d+ \(auto\)/);
    await text(region("Replicas")).toMatch(/0 of 2 ready[\s\S]*ours #1\s+released[\s\S]*ours #2\s+released/);
    await expectAccessible(page);
  });
});
