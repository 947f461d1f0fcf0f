import { expect, test } from "vitest";
import { filledStore, HOSTILE } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { openConsole } from "./console.fixture.ts";

describeInBrowser("the console's Tasks", () => {
  test("a task shows its steps and output, and what a rewind undid", async () => {
    const { user } = await filledStore();
    const { page, problems, text, region, follow } = await openConsole(user, "/tasks");

    await page.getByLabel("Name, user or id").fill("FINE");
    await expect.poll(() => page.locator("tbody tr").count()).toBe(1);
    await page.locator("tbody a").click();
    await text(region("Steps")).toMatch(/prepare\s+Done[\s\S]*train\s+Pending[\s\S]*on pool\[0-1\]\s+rewound/);
    await text(region("Output text")).toContain(HOSTILE);
    await follow("See the task as it was");
    await text(region("Steps")).toMatch(/train\s+Done/);

    await page.getByTitle("Back to live").click();
    await follow("Events");
    await text(page.getByRole("status")).toContain("The log verifies");
    await text(page.locator("tbody tr").first()).toMatch(/TaskRewound[\s\S]*verified/);

    expect(problems).toEqual([]);
  });
});
