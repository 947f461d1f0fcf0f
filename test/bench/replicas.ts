import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newHome, ROOT } from "./command.ts";
import type { Benchmark, Figure } from "./figures.ts";

const CASES = 1600;
const SLOTS = 4;
const REPLY_MS = 100;
/** All are ready this long after the first has started, which sets aside the time that two cores take to start eight. */
const LOAD_MS = 2000;

/** From the first call that any server got to the last answer, and the whole command. */
async function secondsWith(replicas: unknown): Promise<{ working: number; whole: number }> {
  const { folder, tenure } = newHome();
  const server = [join(ROOT, "test/support/slot-server.mjs"), "{{port}}", SLOTS, REPLY_MS, LOAD_MS];
  const serve = { command: [process.execPath, ...server], replicas };
  const samples = Array.from({ length: CASES }, (_, n) => ({ n, expected: n }));
  const evals = [{ name: "say", samples, prompt: "Say {{n}}", scorers: ["equals"] }];
  const targets = [{ name: "ours", api: "openai", model: "m", serve }];
  writeFileSync(join(folder, "suite.json"), JSON.stringify({ evals, targets }));
  await tenure("island", "add", "rig", "--units", "8");
  const began = performance.now();
  // It exits with 0 only if every case passed, so none was lost.
  await tenure("eval", "suite.json");
  const whole = (performance.now() - began) / 1000;
  const lines = readFileSync(join(folder, "trace.jsonl"), "utf8").trim().split("\n");
  const trace = lines.map((line) => JSON.parse(line));
  return { working: (trace.findLast((each) => each.answered).at - trace.find((each) => each.asked).at) / 1000, whole };
}

export const benchmark: Benchmark = async function* (): AsyncGenerator<Figure> {
  const one = await secondsWith(1);
  for (const replicas of [8, { min: 1, max: 8 }]) {
    const { working, whole } = await secondsWith(replicas);
    yield {
      work: `1,600 cases with replicas: ${JSON.stringify(replicas)}, from the first call to the last answer`,
      unit: "s",
      value: working,
      baseline: { name: "an eighth of one replica's time", value: one.working / 8 },
      goal: { atMost: 1.15 },
    };
    yield { work: "  the whole command", unit: "s", value: whole, baseline: { name: "one replica", value: one.whole } };
  }
};
