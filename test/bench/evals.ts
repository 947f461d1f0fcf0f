import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, costOf, newHome } from "./command.ts";
import { type Benchmark, median } from "./figures.ts";
import { startProvider, writeSuite } from "./provider.ts";

const CASES = 10_000;
const IN_FLIGHT = 32;
const ROUNDS = 3;

const fetchLoop = (baseUrl: string): string => `
  let next = 0;
  await Promise.all(Array.from({ length: ${IN_FLIGHT} }, async () => {
    while (next < ${CASES}) {
      const body = JSON.stringify({ model: "model", messages: [{ role: "user", content: "Question " + next++ }] });
      await (await fetch("${baseUrl}/chat/completions", { method: "POST", body })).json();
    }
  }));`;

const questions = (count: number): string[] => Array.from({ length: count }, (_, index) => `Question ${index}`);

async function costOfModuleRun(cases: number): ReturnType<typeof costOf> {
  const home = newHome();
  writeFileSync(join(home.folder, "target.mjs"), 'export default () => "ok";');
  writeSuite(home, questions(cases), { name: "instant", module: "target.mjs" });
  return costOf(home, COMMAND, "eval", "suite.json", "-j", `${IN_FLIGHT}`);
}

/** A command that runs out of heap fails the benchmark. */
export async function* largeAnswers(): ReturnType<Benchmark> {
  const home = newHome();
  writeFileSync(join(home.folder, "target.mjs"), 'export default () => "ok" + " ".repeat(500_000);');
  writeSuite(home, questions(2000), { name: "wordy", module: "target.mjs" });
  for (const command of ["eval suite.json", "report last --out cases.jsonl", "audit export --out log.jsonl"]) {
    const { peakMB } = await costOf(home, "--max-old-space-size=256", COMMAND, ...command.split(" "));
    const work = `Peak memory of \`${command}\` for 2,000 answers of 500 KB, with a 256 MB heap`;
    yield { work, unit: "MB", value: peakMB, baseline: { name: "the answers", value: 1000 } };
  }
}

export const benchmark: Benchmark = async function* () {
  using provider = await startProvider({ replyMs: 0 });
  const home = newHome();
  writeSuite(home, questions(CASES), provider.target);
  const [ours, bare]: number[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push((await costOf(home, COMMAND, "eval", "suite.json", "-j", `${IN_FLIGHT}`)).cpuSeconds);
    bare.push((await costOf(home, "--input-type=module", "-e", fetchLoop(provider.target.baseUrl))).cpuSeconds);
  }
  const baseline = { name: "a bare fetch loop", value: median(bare) };
  yield {
    work: "CPU for 10,000 cases against an instant server",
    unit: "s",
    value: median(ours),
    baseline,
    goal: { atMost: 1 },
  };

  const [tenth, whole] = [await costOfModuleRun(100_000), await costOfModuleRun(1_000_000)];
  yield {
    work: "CPU for 1,000,000 cases of an instant module",
    unit: "s",
    value: whole.cpuSeconds,
    baseline: { name: "100,000 cases", value: tenth.cpuSeconds },
    goal: { atMost: 11 },
  };
  yield {
    work: "  peak memory",
    unit: "MB",
    value: whole.peakMB,
    baseline: { name: "the bound", value: 300 },
    goal: { atMost: 1 },
  };
};
