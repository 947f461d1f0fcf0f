import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { type Script, startModelServer } from "../support/model-server.ts";
import { jsonLines, type User } from "../support/tenure.ts";

/** Samples that ask for their own number back. */
export const numbers = (count: number) =>
  Array.from({ length: count }, (_, index) => ({ question: `Say ${index + 1}`, expected: `${index + 1}` }));

export const echo = ({ prompt }) => prompt.split(" ").at(-1);

export const never = () => new Promise<never>(() => {});

export const asJsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export async function modelServer(script: Script) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  return server;
}

export const hosted = (name: string, { baseUrl }, more = {}) => ({
  name,
  api: "openai",
  model: name,
  baseUrl,
  ...more,
});

/** Writes a suite of one eval over `data.jsonl`, with short pauses between retries. */
export function writeSuite(
  user: User,
  { rows = numbers(10), scorers = [{ type: "equals" }], file = "suite.json", ...rest },
) {
  user.write("data.jsonl", asJsonLines(rows));
  const evals = [{ name: "say", dataset: { path: "data.jsonl" }, prompt: "{{question}}", scorers }];
  const concurrency = { baseBackoff: "1ms", ...rest.concurrency };
  user.write(file, JSON.stringify({ name: "numbers", evals, ...rest, concurrency }));
  return file;
}

/** Runs a command with `--json`, whatever its exit code. */
export async function summarised(user: User, ...args: string[]) {
  const result = await user.run(...args, "--json");
  if (result.stdout === "") throw new Error(`tenure ${args.join(" ")} exited with ${result.code}:\n${result.stderr}`);
  return { ...result, ...JSON.parse(result.stdout) };
}

export const rowsOf = async (user: User, run = "last") => jsonLines(await user.ok("report", run, "--format", "jsonl"));

/** How many cases of the latest run the store holds an outcome for. */
export async function settledCount(user: User): Promise<number> {
  const [latest] = await user.json("runs");
  return latest ? latest.totals.cases - latest.totals.pending : 0;
}

/** A zombie has ended, though nobody may have collected it yet. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
