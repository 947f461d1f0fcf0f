import { expect, test } from "vitest";
import { filledStore } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { newUser } from "../support/tenure.ts";
import { openConsole } from "./console.fixture.ts";

describeInBrowser("the console's Fleet", () => {
  test("the cursor moves through time, and a bar leads to its story", async () => {
    const { user, job } = await filledStore();
    const { page, problems, text, region, figure, param, follow } = await openConsole(user);

    await text(figure("Busy")).toContain("3 of 4");
    await text(region("Queue")).toContain("sleep 601");

    // Dragging the cursor back empties the fleet and the queue, and so does the address that it leaves.
    const cursor = page.getByRole("slider", { name: "Time cursor" });
    await cursor.hover();
    await page.mouse.down();
    await page.mouse.move(10, 300, { steps: 3 });
    await page.mouse.up();
    await text(region("Queue")).toContain("Nobody is waiting");
    // The address follows a drag at intervals, so it may first hold a moment on the way.
    const earliest = new Date(Number(await cursor.getAttribute("aria-valuemin")));
    await expect.poll(() => param("at")).toBe(earliest.toISOString());
    await page.reload();
    await text(figure("Busy")).toContain("0 of 4");
    await follow("Tasks");
    await text(region("Latest first")).toContain("No tasks yet");
    await page.keyboard.press("1");
    await cursor.press("End");
    await text(region("Queue")).toContain("sleep 601");

    const bar = page.getByRole("button", { name: /^sleep 601, .* waiting for 2 units/ });
    await page.getByRole("button", { name: "Skip the timeline" }).press("Enter");
    await page.keyboard.press("Tab");
    await text(region("Queue").locator(":focus")).toBe("sleep 601");
    await bar.press("Enter");
    await text(page.getByRole("complementary", { name: "Why" })).toContain("stands in its way on pool[0-2]");
    await page.keyboard.press("Escape");
    await expect.poll(() => bar.evaluate((element) => element === document.activeElement)).toBe(true);

    job.child.kill("SIGTERM");
    await text(figure("Busy")).toContain("2 of 4");
    expect(problems).toEqual([]);
  });

  test("of 512 units, only those in sight are drawn", async () => {
    const user = newUser();
    await user.ok("island", "add", "slots", "--units", "512");
    const { page, text, figure } = await openConsole(user);
    const rows = page.locator(".line");

    await text(figure("Free")).toContain("512 of 512");
    expect(await rows.count()).toBeLessThan(120);
    await page.locator(".timeline").evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await text(rows.last()).toBe("511");
    expect(await rows.count()).toBeLessThan(120);
  });
});
