import { join } from "node:path";
import { expect, test } from "vitest";
import { served } from "../server/in-process.fixture.ts";
import { filledStore, serve } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { newUser, ROOT } from "../support/tenure.ts";
import { expectAccessible, openConsole, visitConsole } from "./console.fixture.ts";

describeInBrowser("the console's frame", () => {
  test("an empty store and a bad address each say what to do, in the theme that was chosen", async () => {
    const { server, page, text } = await openConsole(newUser(), "/", { colorScheme: "dark" });
    const view = page.getByRole("main");
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

    await text(view).toContain("tenure island add NAME --units N");
    expect(await background()).toBe("rgb(16, 20, 25)");
    await page.getByRole("button", { name: "Use the light theme" }).click();

    await page.goto(`${server.url}/runs/nothing`);
    await text(page.getByRole("alert")).toContain('has an id that starts with "nothing"');
    expect(await background()).toBe("rgb(246, 247, 249)");
    await page.goto(`${server.url}/nothing`);
    await text(view).toContain("There is nothing at this address");
  });

  test("an empty view does not deny what lies outside it", async () => {
    const { user, run } = await filledStore();
    const { server, page, text } = await openConsole(user, "/?at=0");
    const view = page.getByRole("main");
    await text(view).toMatch(/No islands yet\s+GPUs appear once/);
    for (const path of ["/tasks?", "/runs?", `/runs/${run}?view=cases&`]) {
      await page.goto(`${server.url}${path}offset=500`);
      await text(view).toContain("There are no more");
    }
  });

  test("a server that hangs, and then one that has gone, leave the data with the time of the last answer", async () => {
    const user = newUser();
    await user.ok("island", "add", "pool", "--units", "1");
    const { server, page, text } = await openConsole(user, "/log");
    const top = page.getByRole("banner");
    await text(page.getByRole("main")).toContain("island-pool");

    server.child.kill("SIGSTOP");
    await text(top).toMatch(/No answer since .*\d\d:\d\d:\d\d, so this page may be out of date/);
    await text(top).not.toContain("Live");
    server.child.kill("SIGCONT");
    await text(top).toContain("Live");

    server.child.kill("SIGKILL");
    await text(top).toContain("Is tenure serve still running?");
    await text(page.getByRole("main")).toContain("island-pool");
  });

  test("nor is it live while the store is away, while one query fails, or on waking", async () => {
    const server = await served({ consoleFolder: join(ROOT, "dist/console") });
    const { page, text } = await visitConsole(`${server.url}/log`);
    const top = page.getByRole("banner");
    await text(top).toContain("Live");

    server.link.isCut = true;
    await text(top).toMatch(/No answer since .* The store is away/);
    server.link.isCut = false;
    await text(top).toContain("Live");

    await page.route("**/api/log*", (route) => route.fulfill({ status: 503, json: { error: "Too busy." } }));
    await server.write("unseen");
    await text(top).toMatch(/Behind[\s\S]*Part of this page has had no answer since .* Too busy/);
    await page.unrouteAll();
    await text(page.getByRole("main")).toContain("TaskCancelled");
    await text(top).toContain("Live");

    // The end of the log is heard again at once, but the list is still that of an hour ago.
    await page.route("**/api/log*", () => {});
    await Promise.all([page.waitForRequest("**/api/log*"), server.write("while asleep")]);
    await page.evaluate(() => {
      const { now } = Date;
      Date.now = () => now() + 3_600_000;
      document.dispatchEvent(new Event("visibilitychange"));
    });
    expect(await top.innerText()).not.toContain("Live");
    await text(top).toContain("Behind");
  });

  test("the sign-in page says when a token is wrong, and when it has changed", async () => {
    const [first, second] = ["0123456789abcdef", "fedcba9876543210"];
    const user = newUser({ TENURE_TOKEN: first });
    const { server, page, text } = await openConsole(user, "/log?search=kept");
    const view = page.getByRole("main");
    async function signIn(token) {
      await page.getByLabel("Token").fill(token);
      await page.keyboard.press("Enter");
    }

    await signIn("wröng");
    await text(view).toContain("That is not this server's token");
    await expectAccessible(page);
    await signIn(` ${first} `);
    await expect.poll(() => page.getByRole("searchbox").inputValue()).toBe("kept");
    expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(first);
    expect(await page.context().cookies()).toEqual([]);

    server.child.kill();
    await server.exited;
    await serve(user, "--port", new URL(server.url).port, "--token-file", user.write("token", second));
    await text(view).toContain("The server's token has changed");
    await signIn(second);
    await page.getByRole("button", { name: "Sign out" }).click();
    await text(view).toContain("Sign in to Tenure");

    await page.goto(`${server.url}/openapi.json`);
    await signIn(second);
    await text(page.locator("body")).toContain('"openapi"');
  });

  test("Go to takes only a clear, past moment; and scroll position and focus come back", async () => {
    const { user, workflow, run } = await filledStore();
    const { server, page, text, param, follow } = await openConsole(user, `/tasks/${workflow}`);
    const [view, alert] = [page.getByRole("main"), page.getByRole("alert")];
    async function goTo(typed) {
      await page.getByLabel("Go to a position").fill(typed);
      await page.keyboard.press("Enter");
    }

    await goTo("2999-01-01 10:00");
    await text(alert).toContain("is in the future");
    await goTo("03/04/2020 10:00");
    await text(alert).toMatch(/two ways[\s\S]*4 Mar 2020[\s\S]*3 Apr 2020/);
    expect(param("at")).toBe(null);
    await expectAccessible(page);
    await goTo("2");
    await text(view).toContain(`Task ${workflow.slice(0, 8)} was not yet submitted`);
    await view.getByRole("link", { name: /^Go to/ }).click();
    await text(view).toContain("finetune");
    await page.goto(`${server.url}/runs/${run}?at=2`);
    await text(view).toContain(`Run ${run.slice(0, 8)} was not yet submitted`);
    await page.goto(`${server.url}/log?at=2999-01-01T00:00:00.000Z`);
    await text(alert).toContain("is in the future");
    await follow("Back to live");

    const scrolled = () => expect.poll(() => page.evaluate(() => scrollY));
    await text(view).toMatch(/The log verifies[\s\S]*TaskRewound/);
    await page.mouse.wheel(0, 400);
    await scrolled().toBe(400);
    await page.reload();
    await scrolled().toBe(400);
    await text(view).toContain("The log verifies");
    await page.keyboard.press("3");
    await text(view).toContain("sleep 601");
    await scrolled().toBe(0);
    await page.goBack();
    await scrolled().toBe(400);

    const rows = page.locator("tbody a");
    const focus = () =>
      page.evaluate(() => [document.activeElement.textContent, getComputedStyle(document.activeElement).outlineStyle]);
    await rows.nth(12).press("Enter");
    await expect.poll(focus).toEqual([expect.stringContaining("Position"), "solid"]);
    await rows.nth(13).press("Enter");
    await page.getByRole("button", { name: "Close" }).press("Enter");
    await expect.poll(focus).toEqual([await rows.nth(13).innerText(), "solid"]);

    // A panel that comes with the address gives the focus to its row.
    await page.goBack();
    await page.reload();
    await text(view).toMatch(/TaskRewound[\s\S]*Signed by/);
    await page.keyboard.press("Escape");
    await expect.poll(focus).toEqual([await rows.nth(13).innerText(), "solid"]);
  });
});
