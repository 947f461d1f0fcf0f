import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";

/** The parts of a page, as a reader would name them. */
export const reading = (page: Page) => ({
  text: (locator: Locator) => expect.poll(() => locator.innerText()),
  region: (name: string) => page.getByRole("region", { name, exact: true }),
  figure: (label: string) => page.locator(".figure", { hasText: label }),
  param: (name: string) => new URL(page.url()).searchParams.get(name),
});
