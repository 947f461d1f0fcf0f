import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext } from "playwright-core";
import { executablePath, launchChromium } from "../support/chromium.ts";
import { COMMAND, type Home, newHome } from "./command.ts";
import { openDirectWriter } from "./direct-writer.ts";
import { type Benchmark, median, scratchFolder } from "./figures.ts";
import { appendRun } from "./large-run.ts";
import { LARGE, type Size, writeHistory } from "./large-store.ts";
import { appendSweep } from "./large-sweep.ts";

const SMALL: Size = { tasks: 20, hosts: 1, days: 1, waiting: 2 };
const ROUNDS = 3;

/** Building the large store takes minutes, so TENURE_BENCH_STORES may name a folder that keeps both. */
async function storeOf(name: string, size: Size, cases: number, items: number): Promise<{ home: Home; run: string }> {
  const folder = join(process.env.TENURE_BENCH_STORES ?? scratchFolder(), name);
  const [home, runFile] = [newHome({}, folder), join(folder, "run")];
  mkdirSync(folder, { recursive: true });
  if (!existsSync(home.env.TENURE_HOME)) await writeHistory(home, size);
  if (!existsSync(runFile)) {
    const writer = await openDirectWriter(home, Date.now());
    await appendSweep(writer, items);
    const run = await appendRun(writer, cases);
    await writer.close();
    writeFileSync(runFile, run);
  }
  const run = readFileSync(runFile, "utf8");
  // A run that was not written directly would have left its snapshot.
  await home.tenure("report", run, "--json");
  return { home, run };
}

async function serve({ env }: Home) {
  const server = spawn(process.execPath, [COMMAND, "serve", "--port", "0"], {
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const url = String(await once(server.stdout, "data")).trim();
  while (
    !(await fetch(`${url}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    ))
  )
    await sleep(500);
  return { url, [Symbol.asyncDispose]: async () => void (server.kill("SIGKILL") && (await once(server, "exit"))) };
}

/** From typing the address until every query of the view has been answered once, and drawn. */
async function timeToUse(context: BrowserContext, url: string): Promise<number> {
  const page = await context.newPage();
  const [asked, answered] = [new Set<string>(), new Set<string>()];
  page.on("request", (request) => asked.add(new URL(request.url()).pathname));
  page.on("response", (response) => response.ok() && answered.add(new URL(response.url()).pathname));
  await page.goto(url, { waitUntil: "commit" });
  const isDrawn = () => document.querySelector("h1") && !document.querySelector("[aria-busy=true]");
  do await page.waitForFunction(isDrawn, undefined, { timeout: 300_000 });
  while (answered.size < asked.size);
  const ms = await page.evaluate(
    () => new Promise<number>((done) => requestAnimationFrame(() => done(performance.now()))),
  );
  const alerts = await page.getByRole("alert").allInnerTexts();
  if (alerts.length > 0) throw new Error(`${url}: ${alerts}`);
  await page.close();
  return ms;
}

/** By view, the time of the first visit after the server's start, and the median of the next few. */
async function timesOn(context: BrowserContext, { home, run }: { home: Home; run: string }) {
  await using server = await serve(home);
  const [{ task }] = await (await fetch(`${server.url}/api/tasks?status=Done&limit=1`)).json();
  const views = {
    Fleet: "/",
    Runs: "/runs",
    "One run": `/runs/${run}`,
    "Its failed cases": `/runs/${run}?view=cases&outcome=failed&target=tuned`,
    "Two of its targets compared": `/runs/${run}?view=compare&baseline=${run}:current`,
    Tasks: "/tasks",
    "One task": `/tasks/${task}`,
    "One sweep": "/tasks/grid",
    Log: "/log",
    "One task's events": `/log?stream=task-${task}`,
    "One run's events": `/log?stream=run-${run}`,
  };
  const times = new Map<string, { first: number; later: number }>();
  for (const [view, path] of Object.entries(views)) {
    const visits: number[] = [];
    while (visits.length <= ROUNDS) visits.push(await timeToUse(context, server.url + path));
    times.set(view, { first: visits[0], later: median(visits.slice(1)) });
  }
  return times;
}

export const benchmark: Benchmark = async function* () {
  if (executablePath === undefined) return yield "The console was left out, because Chromium is not on the PATH.";
  const stores = [await storeOf("small", SMALL, 1000, 10), await storeOf("large", LARGE, 1_000_000, 10_000)];
  await using browser = await launchChromium();
  const context = await browser.newContext();
  // One server at a time, so that the audit of the large store does not slow the small one.
  const [small, large] = [await timesOn(context, stores[0]), await timesOn(context, stores[1])];
  for (const [view, { first, later }] of large) {
    const on = (value: number) => ({ name: "a small store", value });
    yield { work: view, unit: "ms", value: later, baseline: on(small.get(view).later), goal: { atMost: 3 } };
    yield {
      work: "  its first visit",
      unit: "ms",
      value: first,
      baseline: on(small.get(view).first),
      goal: { atMost: 3 },
    };
  }
};
