import { expect, test } from "vitest";
import { HOUR, MINUTE, newWorld, START } from "../audit/world.ts";
import { filledStore } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { newUser } from "../support/tenure.ts";
import { expectAccessible, openConsole } from "./console.fixture.ts";

const iso = (hours: number): string => new Date(START + hours * HOUR).toISOString();

/** A morning that is long past. `long` holds two GPUs from 08:00 and idles from 08:30, and `wide` waits from 09:00. */
async function pastMorning() {
  const world = await newWorld();
  await world.island("gpu", 4);
  await world.run("long", "gpu", 2);
  await world.run("brief", "gpu", 2);
  await world.measure("gpu", "busy", [0, 1, 2, 3]);
  world.pass(30 * MINUTE);
  await world.measure("gpu", "idle", [0, 1]);
  world.pass(30 * MINUTE);
  await world.queue("wide", { gpus: 4 });
  world.pass(HOUR);
  await world.measure("gpu", "idle", [2, 3]);
  await world.finish("brief");
  world.pass(20_000);
  await world.finish("long");
  return newUser({ TENURE_STORE: world.path });
}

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

    const bar = page.getByRole("button", { name: /^sleep 601: .* waiting for 2 units/ });
    await page.getByRole("button", { name: "Skip the timeline" }).press("Enter");
    await page.keyboard.press("Tab");
    await text(region("Usage").locator(":focus")).toBe("1 day");
    await bar.press("Enter");
    await text(page.getByRole("complementary", { name: "Why" })).toContain("stands in its way on pool[0-2]");
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect.poll(() => bar.evaluate((element) => element === document.activeElement)).toBe(true);

    job.child.kill("SIGTERM");
    await text(figure("Busy")).toContain("2 of 4");
    expect(problems).toEqual([]);
  });

  test("a new store's first island appears before its timeline's next beat", async () => {
    const user = newUser();
    const { page, text, region } = await openConsole(user, "/?span=7d");
    await text(region("Timeline")).toContain("No islands yet");
    // With the server's time held still, nothing is asked for again merely because time has passed.
    const time = new Date().toISOString();
    await page.route("**/api/head", async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, json: { ...(await response.json()), time } });
    });
    await page.waitForResponse("**/api/head");
    await user.ok("island", "add", "pool", "--units", "2");
    await text(region("Timeline")).toContain("2 units on");
  });

  test("on an old store a new holder is in view, and the hours are those of `tenure usage`", async () => {
    const user = await pastMorning();
    await user.ok("island", "add", "pool", "--units", "4");
    const { page, text, region } = await openConsole(user);
    await text(region("Holders")).toContain("Nobody holds anything");
    await user.start("run", "--units", "3", "--", "sh", "-c", "echo began; sleep 600").shows("began\n");
    await text(region("Holders")).toMatch(/sleep 600.* on pool\[0-2\].*\sno limit/s);
    expect((await region("Holders").getByRole("link", { name: "sleep 600" }).boundingBox()).y).toBeLessThan(400);
    await page.getByRole("button", { name: /sleep 600.* and still at/ }).waitFor();

    await page.goto(new URL(`/?at=${iso(3)}`, page.url()).href);
    const [{ hours, busyHours, idleHours }] = (await user.json("usage", "--at", iso(3))).users;
    expect([hours, busyHours, idleHours].map((each) => each.toFixed(2))).toEqual(["8.01", "5.00", "3.01"]);
    await text(region("Usage").getByRole("row", { name: /^trainer/ })).toMatch(/8\.01\s+5\.00\s+3\.01\s+0\.00/);
  });

  test("a moment has one account in any window, the shading takes no clicks, and End returns to the present", async () => {
    const user = await pastMorning();
    const at = new Date(START + 2 * HOUR + 10_000).toISOString();
    const { page, text, figure, param, follow } = await openConsole(user, `/?at=${at}&span=1m`, { timezoneId: "UTC" });
    const bar = page.getByRole("button", { name: /^long: trainer/ });
    for (const span of ["1m", "1h", "7d"]) {
      await follow(span);
      await expect.poll(() => page.locator("[aria-busy=true]").count()).toBe(0);
      await text(figure("Held, idle")).toContain("2 of 4");
      await text(figure("Earmarked")).toContain("2 of 4");
      await expect.poll(() => bar.getAttribute("title")).toMatch(/from 2 Mar.*, 08:00:00 for 2h/);
      const since = span === "7d" ? /from 2 Mar.*, 08:30:00/ : /since before/;
      await expect.poll(() => bar.locator(".patch").getAttribute("title")).toMatch(since);
    }

    await page.goto(new URL(`/?at=${iso(0.1)}&span=6h`, page.url()).href);
    await page.getByRole("button", { name: /^wide: .* waiting/ }).click();
    await text(page.getByRole("complementary", { name: "Why" })).toMatch(/wide|not yet/i);
    await page.getByRole("slider", { name: "Time cursor" }).press("ArrowRight");
    await expect.poll(() => param("until")).not.toBeNull();
    await page.keyboard.press("End");
    await expect.poll(() => [param("at"), param("until")]).toEqual([null, null]);
  });

  test("a long queue keeps its height and gives each expected start, beside shares, limits and borrowed units", async () => {
    const user = newUser();
    await user.ok("island", "add", "pool", "--units", "2");
    await user.ok("policy", "set", "fair-share=on", "max-units=9", "max-time=1h");
    const items = Array.from({ length: 60 }, (_, n) => `n${n}`);
    user.start("run", "--units", "1", "--", "sleep", "600");
    const { page, text, region } = await openConsole(user);
    await text(region("Holders")).toContain("sleep 600");
    user.start("run", "--units", "1", "--preemptible", "--", "sleep", "601");
    await text(region("Holders").getByRole("row", { name: /sleep 601/ })).toContain("pre-emptible");
    await text(region("Shares and limits")).toMatch(/100%\s+100%\s+1 \+ 1\s+9\s+1h\s+none.*Fair share is on/s);

    const steps = [{ name: "train", forEach: items, parallel: 60, run: "true", needs: { units: 2 } }];
    user.start("submit", user.write("sweep.json", JSON.stringify({ name: "sweep", steps })));
    await text(region("Queue")).toContain("50 of 60");
    await region("Queue").getByRole("button", { name: "Show more" }).click();
    await text(region("Queue").getByRole("row").nth(1)).toMatch(/in 5\dm/);
    await text(region("Queue").getByRole("row").nth(60)).toMatch(/^60\s.*in 2d 11h/s);
    expect((await region("Queue").boundingBox()).height).toBeLessThan(450);
    await expectAccessible(page);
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
