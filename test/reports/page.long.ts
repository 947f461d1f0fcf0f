import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { caseRow, reportOf, TRICKY } from "@tenure/reports/fixture";
import { expect, it } from "vitest";
import { expectAccessible } from "../console/console.fixture.ts";
import { describeInBrowser, visit } from "../support/browser.ts";
import { temporaryFolder } from "../support/folders.ts";

async function open(rows, options = {}) {
  const file = join(temporaryFolder(), "report.html");
  writeFileSync(file, await reportOf("html", rows));
  return visit(pathToFileURL(file).href, options);
}

/** Of 60 samples, `small` passes 15 and `large` 45. They settle in reverse order. */
const ROWS = Object.entries({ small: 15, large: 45 })
  .flatMap(([target, passes]) =>
    Array.from({ length: 60 }, (_, index) => caseRow(index + 1, index < passes ? "passed" : "failed", { target })),
  )
  .reverse();

describeInBrowser("the HTML report", () => {
  it("draws each pass rate and its interval to scale, and asks for nothing else", async () => {
    const { page, requests, problems } = await open(ROWS);
    const chart = page.getByRole("img", { name: "75.0%, 62.8% to 84.2%" });
    const [scale, bar, interval] = await chart.evaluate((svg) => [
      svg.clientWidth,
      svg.querySelector(".bar").width.baseVal.value,
      ["x1", "x2"].map((end) => svg.querySelector(".interval")[end].baseVal.value),
    ]);
    expect([bar, ...interval].map((x) => Math.round((100 * x) / scale))).toEqual([75, 63, 84]);
    expect([requests, problems]).toEqual([[page.url()], []]);
  });

  it("lists cases by sample, and narrows them by grid cell, outcome and text", async () => {
    const { page } = await open(ROWS);
    const cases = page.locator(".case");
    expect(await cases.count()).toBe(100);
    await page.getByRole("button", { name: "Show more" }).click();
    expect(await cases.count()).toBe(120);
    const samples = await cases.evaluateAll((all) => all.map(({ dataset }) => Number(dataset.sample)));
    expect(samples).toEqual(samples.toSorted((a, b) => a - b));

    await page.getByRole("link", { name: "45 of 60" }).click();
    expect(await cases.count()).toBe(60);
    await page.getByLabel("Outcome").selectOption("failed");
    expect(await page.locator("output").innerText()).toBe("15 of 120");
    await page.getByRole("searchbox").fill("what is 52 +");
    await cases.click();
    expect(await page.locator("dd").allInnerTexts()).toEqual([
      "What is 52 + 0?",
      "It is nothing.",
      "52",
      "number failed: No number.",
    ]);
  });

  it("says when a search could not read a text whole", async () => {
    const filler = "x".repeat(30_000);
    const { page } = await open([
      caseRow(1, "failed", { response: `${filler} needle ${filler}` }),
      caseRow(2, "failed"),
    ]);
    await page.getByRole("searchbox").fill("needle");
    expect(await page.locator("output").innerText()).toBe("0 of 2, and perhaps 1 more, whose texts are abridged");
  });

  it("keeps its filter through Back and a reload", async () => {
    const { page } = await open(ROWS);
    const shown = () => expect.poll(() => page.locator("output").innerText());
    await page.getByRole("link", { name: "45 of 60" }).click();
    await page.getByLabel("Outcome").selectOption("failed");
    await page.getByRole("searchbox").fill("what is 5");
    await page.goto("about:blank");
    await page.goBack();
    await shown().toBe("10 of 120");
    await page.reload();
    await shown().toBe("10 of 120");
    expect(await page.getByRole("searchbox").inputValue()).toBe("what is 5");
    await page.goBack();
    await shown().toBe("60 of 120");
    expect(await page.getByLabel("Outcome").inputValue()).toBe("");
  });

  it("draws no bar for a target that errored on most cases", async () => {
    const broken = ["passed", "errored", "errored"].map((outcome, n) => caseRow(n, outcome, { target: "broken" }));
    const { page } = await open([...ROWS, ...broken]);
    expect(await page.locator("#chart").innerText()).toMatch(/broken\s+not ranked: 2 errored, 1 scored\s+100\.0%/);
    expect(await page.locator(".bar").count()).toBe(2);
  });

  it("shows a model's text, and a user's names, as text", async () => {
    const [text] = TRICKY;
    const row = caseRow(text, "failed", { eval: text, target: text, params: { [text]: text }, response: text });
    const { page, requests, problems } = await open([row, caseRow(1, "passed")]);
    await page.getByRole("link", { name: "0 of 1" }).click();
    await page.locator(".case").click();
    expect(await page.locator("dd").nth(1).innerText()).toBe(text);
    expect(await page.locator("body script, img").count()).toBe(0);
    expect([await page.title(), requests.length, problems]).toEqual(["maths · Tenure", 1, []]);
  });

  it("can be read where scripts are forbidden", async () => {
    const { page } = await open(ROWS, { javaScriptEnabled: false });
    expect(await page.locator(".case:visible").count()).toBe(120);
    expect(await page.locator("#filters").isVisible()).toBe(false);
  });

  it("has no serious axe-core violation, with a trend, wide tables and a long response", async () => {
    const response = "line\n".repeat(100);
    const rows = [1000, 2000, 3000].map((step) => caseRow(1, "failed", { params: { step: String(step) }, response }));
    const { page } = await open(rows);
    expect(await page.locator(".trend").count()).toBe(1);
    await page.locator(".case").first().click();
    await expectAccessible(page);
  });

  it("fits a phone, and follows its light or dark setting", async () => {
    const long = caseRow(1, "failed", { target: "t".repeat(150), response: "x".repeat(5000) });
    const { page } = await open([...ROWS, long], { viewport: { width: 375, height: 700 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    const brightness = async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    };
    expect(await brightness("light")).toBeGreaterThan(200);
    expect(await brightness("dark")).toBeLessThan(50);
  });
});
