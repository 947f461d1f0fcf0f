import { spawnSync } from "node:child_process";
import type { Page } from "playwright-core";
import type { User } from "../support/tenure.ts";

export const PYTHON = "/usr/bin/python3";
export const hasTqdm = spawnSync(PYTHON, ["-c", "import tqdm"]).status === 0;

/** Writes a workflow, and gives its path. */
export const workflow = (user: User, name: string, ...steps): string =>
  user.write(`${name}.json`, JSON.stringify({ name, steps }));

/** Runs a workflow to any end, and gives its task's id. */
export async function submit(user: User, name: string, ...steps): Promise<string> {
  return JSON.parse((await user.run("submit", workflow(user, name, ...steps), "--json", "-q")).stdout).task;
}

/** The cells of each row of a region's table, as text. */
export const rowsIn = (page: Page, region: string): Promise<string[]> =>
  page.getByRole("region", { name: region, exact: true }).locator("tbody tr").allInnerTexts();
