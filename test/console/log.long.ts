import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { orThrow } from "@tenure/log";
import { openSqliteStore } from "@tenure/store-sqlite";
import { expect, test } from "vitest";
import { alter } from "../server/altering.fixture.ts";
import { filledStore, HOSTILE, serve } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { newUser } from "../support/tenure.ts";
import { expectAccessible, openConsole, visitConsole } from "./console.fixture.ts";

describeInBrowser("the console's Log", () => {
  test("an altered record is named in each view that rests on it, and told from those that it invalidates", async () => {
    const { user, workflow, run } = await filledStore();
    const { position } = (await user.history(workflow)).find(({ type }) => type === "StepStarted");
    const { server, page, text, region, follow } = await openConsole(user, `/log?stream=task-${workflow}`);
    const [view, alert] = [page.getByRole("main"), page.getByRole("alert")];
    const warning = new RegExp(`rests on an altered record.* Position ${position}, StepStarted in task-`);
    const verdicts = async () => {
      const rows = await region("Latest first").locator("tbody tr").allInnerTexts();
      return rows.filter((row) => row.includes(`task-${workflow.slice(0, 8)}`)).map((row) => row.split("\t")[2].trim());
    };
    await text(view).toContain("The log verifies");
    await expectAccessible(page);

    alter(user.home, position);

    await text(alert).toMatch(new RegExp(`The log was altered. Position ${position}, .* invalidates \\d+ other`));
    await text(view).not.toContain("verifies");
    await expect.poll(verdicts).toContain("altered");
    const byStream = await verdicts();
    expect(new Set(byStream)).toEqual(new Set(["verified", "altered", `invalidated by ${position}`]));
    expect(byStream.filter((verdict) => verdict === "altered")).toHaveLength(1);
    await page.goto(`${server.url}/log?search=${workflow}`);
    await expect.poll(verdicts).toEqual(byStream);

    for (const name of ["Fleet", "Tasks"]) {
      await follow(name);
      await text(alert).toMatch(warning);
    }
    await page.goto(`${server.url}/runs/${run}`);
    await text(view).toContain("66.7%");
    expect(await alert.count()).toBe(0);

    // A new server starts from snapshots that were saved before the change.
    await page.goto(`${(await serve(user)).url}/tasks/${workflow}`);
    await text(alert).toMatch(warning);
    await follow("Show it");
    await text(page.getByRole("complementary")).toContain("The log was altered here");
    await expectAccessible(page);
  });

  test("a server that has seen an altered record folds the log again once that is restored", async () => {
    const { user, workflow } = await filledStore();
    const { position } = (await user.history(workflow)).find(({ type }) => type === "StepStarted");
    const restore = alter(user.home, position);
    await user.run("projections", "rebuild");
    const { page, text } = await openConsole(user, `/tasks/${workflow}`);
    const view = page.getByRole("main");
    await text(view).toContain("rests on an altered record");
    await text(view).not.toContain("Attempt 1");

    restore();
    await text(view).toContain("Attempt 1");
    await text(view).not.toContain("altered");
  });

  test("erased content leaves a page that is open, and a user's own projection shows its failure", async () => {
    const user = newUser();
    await user.ok("island", "add", "pool", "--units", "1");
    await user.ok("run", "--name", "job", "--", "echo", "canary");
    const fold = 'export default { version: 1, initial: 0, evolve() { throw new Error("No good"); } };';
    const server = await serve(user, "--projection", user.write("mine.mjs", fold));
    const { text, region } = await visitConsole(`${server.url}/log`);
    await text(region("Your projections")).toMatch(/mine.*failed.*No good/s);
    await text(region("Latest first")).toContain("canary");

    const [{ task }] = await user.json("tasks");
    await user.ok("erase", task);

    await text(region("Latest first").getByRole("row", { name: "TaskSubmitted" })).toContain("erased");
    expect(JSON.stringify(await server.json("/api/log"))).not.toContain("canary");
  });

  test("a forged record is shown as text", async () => {
    const user = newUser();
    const { page, text, region, follow } = await openConsole(user, "/log");
    const store = await orThrow(openSqliteStore(join(user.home, "log.db")));
    await orThrow(
      store.append("task-forged", -1, [{ id: randomUUID(), type: "TaskSubmitted", text: HOSTILE, signature: "" }]),
    );
    await store.close();

    await text(page.getByRole("alert")).toContain(
      "Position 1, TaskSubmitted in task-forged: It is not a Tenure event.",
    );
    await follow("Show it");
    await text(region("Data")).toBe(HOSTILE);
  });
});
