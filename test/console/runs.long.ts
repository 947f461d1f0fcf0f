import { expect, test } from "vitest";
import { filledStore, HOSTILE } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { openConsole } from "./console.fixture.ts";

describeInBrowser("the console's Runs", () => {
  test("a run leads from its scores to a comparison, and on to a case", async () => {
    const { user, run } = await filledStore();
    const { page, problems, text, region, follow } = await openConsole(user, "/runs");

    await follow(run.slice(0, 8));
    await text(region("Scores")).toMatch(/weak\s+66\.7%\s+54\.\d% to 77\.\d%/);
    await text(region("Providers")).toContain("1 refusal");
    await page.getByLabel("Baseline").selectOption({ label: "weak, in this run" });
    await text(region("Comparison")).toMatch(/\+33\.3[\s\S]*better\s+20 up/);
    await region("Comparison").getByRole("link", { name: "add/4", exact: true }).click();
    await text(region("Cases")).toMatch(/weak\s+failed[\s\S]*strong\s+passed/);
    await page.getByLabel("Outcome").selectOption("failed");
    await expect.poll(() => region("Cases").locator("tbody tr").count()).toBe(1);
    await region("Cases").getByRole("link", { name: "add/4" }).click();
    await text(page.getByRole("complementary", { name: "Case" })).toContain("add/4@weak");
    await text(region("Prompt")).toContain("3 + 1");
    await text(region("Response")).toBe(`${HOSTILE} I cannot say.`);
    expect(problems).toEqual([]);
  });
});
