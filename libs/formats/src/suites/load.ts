import { dirname, parse, resolve } from "node:path";
import { TenureError } from "@tenure/contracts";
import { countCases, type PlannedEval } from "@tenure/evals/plan";
import type { Eval, Suite } from "@tenure/evals/suite";
import { LocatedDocument, readDocument } from "../documents/document.ts";
import { defined } from "../documents/readers.ts";
import { LIMITS } from "../limits.ts";
import { refusal } from "../refusals.ts";
import { checkReferences } from "./checks.ts";
import { resolveEval } from "./evals.ts";
import { suiteFile } from "./file.ts";

function oversizeMatrix(evals: readonly PlannedEval[]): string | undefined {
  const lines = countCases(evals.map((each) => ({ ...each, samples: 1, trials: 1 })));
  const over = (count: number, what: string, limit: number): string | undefined =>
    count > limit
      ? `The matrix has ${count.toLocaleString("en-US")} ${what}, and the limit is ${limit.toLocaleString("en-US")}. Use fewer, or split the suite.`
      : undefined;
  return (
    over(
      evals.reduce((most, { trials }) => Math.max(most, trials), 0),
      "trials",
      LIMITS.trials,
    ) ??
    over(lines, "combinations of eval, target and axis values", LIMITS.results) ??
    over(countCases(evals), "cases", LIMITS.cases)
  );
}

/** Loading checks this too. Call it again once flags have changed the trials or the axes. */
export function checkMatrixSize(evals: readonly PlannedEval[]): void {
  const problem = oversizeMatrix(evals);
  if (problem !== undefined) throw new TenureError("input", problem);
}

async function resolveSuite(document: LocatedDocument, folder: string, file?: string): Promise<Suite> {
  const entry = document.decode(suiteFile(folder));
  const { targets, judges = [], axes = {}, trials = 1, seed, threshold = 1, concurrency = {} } = entry;
  const checkSize = (sizes: readonly number[]): void => {
    const names = targets.map(({ name }) => name);
    const problem = oversizeMatrix(sizes.map((samples) => ({ name: "", samples, targets: names, axes, trials })));
    if (problem !== undefined) throw document.refusal(entry.axes ? ["axes"] : [], problem);
  };
  checkSize(entry.evals.map(() => 1));
  await checkReferences(document, entry);
  const evals: Eval[] = [];
  for (const [index, each] of entry.evals.entries())
    evals.push(await resolveEval(document, ["evals", index], each, entry));
  checkSize(evals.map(({ dataset }) => dataset.size));
  const name = entry.name ?? parse(file ?? "suite").name;
  return defined({ name, file, folder, evals, targets, judges, axes, trials, seed, threshold, concurrency });
}

/** Reads a suite file and every row of its datasets. It rejects with a `TenureError` that names file, line and fix. */
export async function loadSuite(file: string): Promise<Suite> {
  if (/\.(csv|tsv|jsonl|ndjson)$/i.test(file)) {
    throw refusal(
      file,
      undefined,
      "This is a dataset. Write a suite file that names it under `dataset`, and run that.",
    );
  }
  return resolveSuite(await readDocument(file), dirname(resolve(file)), resolve(file));
}

/** As `loadSuite`, for a value written like a suite file, with paths relative to `folder`. */
export async function suiteFrom(value: unknown, folder: string): Promise<Suite> {
  return resolveSuite(new LocatedDocument("suite", value), resolve(folder));
}
