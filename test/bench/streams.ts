import { fork } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, costOf, newHome } from "./command.ts";
import type { Benchmark } from "./figures.ts";

const CALLS = 4096;
/** Eight GPUs with 512 calls each: 41,000 tokens a second, in answers as long as those to GSM8K. */
const SERVER = { engines: 8, stepMs: 100, tokens: 256 };

const fetchLoop = (baseUrl: string): string => `
  await Promise.all(Array.from({ length: ${CALLS} }, async (_, index) => {
    const messages = [{ role: "user", content: "Question " + index }];
    const body = JSON.stringify({ model: "model", messages, stream: true });
    const response = await fetch("${baseUrl}/chat/completions", { method: "POST", body });
    const decoder = new TextDecoder();
    let [rest, text] = ["", ""];
    for await (const chunk of response.body) {
      const events = (rest + decoder.decode(chunk, { stream: true })).split("\\n\\n");
      rest = events.pop();
      for (const event of events) {
        if (event !== "data: [DONE]") text += JSON.parse(event.slice(6)).choices[0]?.delta.content ?? "";
      }
    }
    if (!text.endsWith(" ok")) throw new Error("An answer is not whole.");
  }));`;

export const benchmark: Benchmark = async function* () {
  const server = fork(join(import.meta.dirname, "streams-server.mjs"), [JSON.stringify(SERVER)], { execArgv: [] });
  using _ = { [Symbol.dispose]: () => void server.kill() };
  const baseUrl = `http://127.0.0.1:${(await once(server, "message"))[0]}/v1`;
  const home = newHome();
  const rows = Array.from({ length: CALLS }, (_, index) => `{"question":"Question ${index}"}\n`);
  const scorers = [{ type: "contains", value: " ok" }];
  const evals = [{ name: "bench", dataset: "data.jsonl", prompt: "{{question}}", scorers }];
  const targets = [{ name: "model", api: "openai", model: "model", baseUrl }];
  writeFileSync(join(home.folder, "data.jsonl"), rows.join(""));
  writeFileSync(join(home.folder, "suite.json"), JSON.stringify({ evals, targets }));

  async function measure(...args: string[]) {
    const cost = await costOf(home, ...args);
    return { ...cost, most: (await (await fetch(baseUrl)).json()).most };
  }
  // The command fails unless every case passes.
  const ours = await measure(COMMAND, "eval", "suite.json", "-j", `${CALLS}`);
  const bare = await measure("--input-type=module", "-e", fetchLoop(baseUrl));
  const beside = (key: keyof typeof ours) => ({
    value: ours[key],
    baseline: { name: "a bare fetch loop", value: bare[key] },
  });
  yield { work: "CPU for 4,096 streams of 256 tokens", unit: "s", ...beside("cpuSeconds"), goal: { atMost: 0.5 } };
  yield { work: "  in flight at once", unit: "calls", ...beside("most"), goal: { atLeast: 1 } };
  yield { work: "  time", unit: "s", ...beside("seconds") };
  yield { work: "  peak memory", unit: "MB", ...beside("peakMB") };
};
