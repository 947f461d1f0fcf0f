import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { orThrow } from "@tenure/log";
import { openSqliteStore } from "@tenure/store-sqlite";
import { expect, test } from "vitest";
import { HOSTILE } from "../server/serving.fixture.ts";
import { describeInBrowser } from "../support/browser.ts";
import { newUser } from "../support/tenure.ts";
import { openConsole } from "./console.fixture.ts";

describeInBrowser("the console", () => {
  test("an empty store, a bad address, a forged record and a server that goes away each say what to do", async () => {
    const token = "0123456789abcdef";
    const user = newUser({ TENURE_TOKEN: token });
    const { server, page, text, region } = await openConsole(user, "/", {
      colorScheme: "dark",
      httpCredentials: { username: "", password: token },
    });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

    await text(region("Timeline")).toContain("tenure island add NAME --units N");
    expect(await background()).toBe("rgb(16, 20, 25)");
    await page.getByRole("button", { name: "Use the light theme" }).click();

    await page.goto(`${server.url}/runs/nothing`);
    await text(page.getByRole("alert")).toContain('has an id that starts with "nothing"');
    expect(await background()).toBe("rgb(246, 247, 249)");

    const store = await orThrow(openSqliteStore(join(user.home, "log.db")));
    await orThrow(
      store.append("task-forged", -1, [{ id: randomUUID(), type: "TaskSubmitted", text: HOSTILE, signature: "" }]),
    );
    await store.close();
    await page.getByRole("link", { name: "Log" }).click();
    await text(page.getByRole("alert")).toContain("1 problem in 1 record,");
    await page.getByRole("link", { name: "Show it" }).click();
    await text(region("Data")).toBe(HOSTILE);

    server.child.kill("SIGKILL");
    await text(page.getByRole("status")).toContain("Is tenure serve still running?");
    await text(region("Latest first")).toContain("task-forged");
  });
});
