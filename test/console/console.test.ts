import { expect, test } from "vitest";
import { filledStore } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { openConsole } from "./console.fixture.ts";

describeInBrowser("the console", () => {
  test("every view shows a store that commands have filled, and loads nothing from elsewhere", async () => {
    const { user, run } = await filledStore();
    const { server, page, requests, problems, text, follow } = await openConsole(user);
    const view = page.getByRole("main");

    await text(view).toContain("sleep 601");
    await follow("Runs");
    await follow(run.slice(0, 8));
    await text(view).toContain("66.7%");
    await follow("Tasks");
    await text(view).toContain("finetune");
    await follow("Log");
    await text(view).toMatch(/The log verifies[\s\S]*TaskRewound/);

    expect(problems).toEqual([]);
    expect(requests.filter((url) => !url.startsWith(server.url))).toEqual([]);
  });
});
