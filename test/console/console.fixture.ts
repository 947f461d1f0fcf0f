import axe from "axe-core";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { serve } from "../server/serving.fixture.ts";
import { visit } from "../support/browser.ts";
import type { User } from "../support/tenure.ts";

const PHONE = { width: 375, height: 700 };

/** The parts of a page, as a reader would name them. */
const reading = (page: Page) => ({
  text: (locator: Locator) => expect.poll(() => locator.innerText()),
  region: (name: string) => page.getByRole("region", { name, exact: true }),
  figure: (label: string) => page.locator(".figure", { hasText: label }),
  param: (name: string) => new URL(page.url()).searchParams.get(name),
  follow: (name: string) => page.getByRole("link", { name, exact: true }).click(),
});

/** A page of the console of a server that is running. */
export async function visitConsole(url: string, options?: BrowserContextOptions) {
  const visited = await visit(url, options);
  return { ...visited, ...reading(visited.page) };
}

/** Starts `tenure serve` as `user`, and opens its console at `path`. */
export async function openConsole(user: User, path = "/", options?: BrowserContextOptions) {
  const server = await serve(user);
  return { server, ...(await visitConsole(server.url + path, options)) };
}

async function seriousViolations(page: Page): Promise<string[]> {
  // The content policy would block a script tag.
  if (await page.evaluate(() => !("axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

/** What is on show has no serious axe-core violation in either theme, and fits a phone without scrolling sideways. */
export async function expectAccessible(page: Page): Promise<void> {
  const size = page.viewportSize();
  await expect.poll(() => page.locator("[aria-busy=true]").count()).toBe(0);
  await page.emulateMedia({ colorScheme: "light", reducedMotion: "reduce" });
  expect(await seriousViolations(page)).toEqual([]);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize(PHONE);
  expect(await seriousViolations(page)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(PHONE.width);
  await page.emulateMedia({ colorScheme: null });
  await page.setViewportSize(size);
}
