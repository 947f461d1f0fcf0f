import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, describe, onTestFinished } from "vitest";
import { executablePath, launchChromium } from "./chromium.ts";

let browser: Promise<Browser> | undefined;

/** Tests that share one Chromium. Without one on PATH or in `TENURE_TEST_CHROMIUM`, they are skipped by name. */
export function describeInBrowser(name: string, tests: () => void): void {
  describe.skipIf(executablePath === undefined)(`${name} (needs Chromium)`, () => {
    afterAll(async () => {
      await (await browser)?.close();
      browser = undefined;
    });
    tests();
  });
}

export interface Visit {
  readonly page: Page;
  /** Every URL that the page has asked for, its own included. */
  readonly requests: readonly string[];
  /** Uncaught exceptions and console errors, among them whatever a content policy blocked. */
  readonly problems: readonly string[];
}

/** Opens `url` in a fresh profile, which is closed when the test ends. */
export async function visit(url: string, options: BrowserContextOptions = {}): Promise<Visit> {
  browser ??= launchChromium();
  const context = await (await browser).newContext(options);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const requests: string[] = [];
  const problems: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", ({ message }) => problems.push(message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.goto(url);
  return { page, requests, problems };
}
