import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { modelSaying } from "../support/model-file.ts";
import { EIGHTEEN, hasLlamaServer, llamaCommand } from "../support/real-servers.ts";
import { type Home, newHome } from "./command.ts";
import { type Benchmark, type Figure, millisecondsOf, scratchFolder } from "./figures.ts";
import { writeSuite } from "./provider.ts";

/** Runs that go side by side start this far apart, so that none waits for another's start. */
const STAGGER_MS = 700;

/** In no order: half are under 60 tokens, a tenth over 160, and the longest has 300. The mean is 80. */
const lengths = (count: number): string[] =>
  Array.from({ length: count }, (_, index) => {
    const share = (index * 0.618034) % 1;
    return `${Math.round(20 - 60 * Math.log(1 - 0.9906 * share))}`;
  });

function withStandIn(size: number, cases: number): Home {
  const home = newHome();
  const command = [process.execPath, join(import.meta.dirname, "batching-server.mjs"), "{{port}}", `${size}`];
  writeSuite(home, lengths(cases), { name: "model", api: "openai", model: "model", serve: { command } });
  return home;
}

/** With no level, nothing is set. The command exits with 0 only if every case was answered. */
const secondsAt = async (home: Home, level: number | undefined): Promise<number> =>
  (await millisecondsOf(() => home.tenure("eval", "suite.json", ...(level ? ["-j", `${level}`] : [])))) / 1000;

const sideBySide = (levels: readonly (number | undefined)[], prepare: () => Home): Promise<number[]> =>
  Promise.all(
    levels.map((level, index) => sleep(index * STAGGER_MS, prepare()).then((home) => secondsAt(home, level))),
  );

async function inTurn(levels: readonly (number | undefined)[], prepare: () => Home): Promise<number[]> {
  const times: number[] = [];
  for (const level of levels) times.push(await secondsAt(prepare(), level));
  return times;
}

function* againstSweep(
  work: string,
  levels: readonly number[],
  [value, ...fixed]: number[],
): Generator<Figure | string> {
  const best = Math.min(...fixed);
  const baseline = { name: `the best, -j ${levels[fixed.indexOf(best)]}`, value: best };
  yield { work, unit: "s", value, baseline, goal: { atMost: 1.1 } };
  yield `  the sweep: ${levels.map((level, index) => `-j ${level} ${fixed[index].toFixed(1)} s`).join(", ")}`;
}

export const benchmark: Benchmark = async function* () {
  for (const size of [4, 64, 512]) {
    const levels = [0.75 * size, size, 2 * size];
    const cases = 18 * size;
    // Hundreds of answers a second take CPU, for which runs side by side would compete.
    const times = await (size > 100 ? inTurn : sideBySide)([undefined, ...levels], () => withStandIn(size, cases));
    yield* againstSweep(`${cases} cases with nothing set, on a server that batches ${size} calls`, levels, times);
  }
};

export const timeToAnswer: Benchmark = async function* () {
  const [value, fixed] = await sideBySide([undefined, 8], () => withStandIn(256, 1319));
  const work = "1,319 cases with default settings, on one server that batches 256 calls";
  yield { work, unit: "s", value, baseline: { name: "-j 8", value: fixed } };
};

const SLOTS = 16;
const LLAMA_SAMPLES = 60;

export const llama: Benchmark = async function* () {
  if (!hasLlamaServer) return yield "Left out, since llama-server is not on the PATH.";
  const model = join(scratchFolder(), "model.gguf");
  writeFileSync(model, modelSaying(EIGHTEEN, { endless: true, width: 1024 }));
  const command = llamaCommand(model, "{{port}}", "--parallel", `${SLOTS}`, "-c", `${256 * SLOTS}`, "--cache-ram", "0");
  const rows = Array.from({ length: LLAMA_SAMPLES }, (_, index) => ({ question: `${index}`, expected: "answer" }));
  const suite = {
    axes: { length: [8, 16, 32, 64, 128] },
    evals: [{ name: "bench", dataset: "data.jsonl", prompt: "{{question}}", scorers: ["contains"] }],
    targets: [
      { name: "model", api: "openai", model: "model", serve: { command }, params: { maxTokens: "{{length}}" } },
    ],
  };
  const levels = [SLOTS / 2, SLOTS, 4 * SLOTS];
  const times = await inTurn([undefined, ...levels], () => {
    const home = newHome();
    writeFileSync(join(home.folder, "data.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
    writeFileSync(join(home.folder, "suite.json"), JSON.stringify(suite));
    return home;
  });
  yield* againstSweep(
    `${5 * LLAMA_SAMPLES} cases with nothing set, on llama-server with ${SLOTS} slots`,
    levels,
    times,
  );
};
