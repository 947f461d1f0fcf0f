import { dirname, parse, resolve } from "node:path";
import { TenureError } from "@tenure/contracts";
import type { Axes, Eval, Suite } from "@tenure/evals/suite";
import { LocatedDocument, readDocument } from "../documents/document.ts";
import { defined } from "../documents/readers.ts";
import { LIMITS } from "../limits.ts";
import { checkReferences } from "./checks.ts";
import { resolveEval } from "./evals.ts";
import { suiteFile } from "./file.ts";

interface Matrix {
  readonly targets: readonly unknown[];
  readonly axes: Axes;
  readonly trials: number;
}

/** `sizes` has the number of samples of each eval. */
function oversizeMatrix({ targets, axes, trials }: Matrix, sizes: readonly number[]): string | undefined {
  const columns = Object.values(axes).reduce((product, values) => product * values.length, targets.length);
  const cases = sizes.reduce((sum, size) => sum + size, 0) * columns * trials;
  const over = (count: number, what: string, limit: number): string | undefined =>
    count > limit
      ? `The matrix has ${count.toLocaleString("en-US")} ${what}, and the limit is ${limit.toLocaleString("en-US")}. Use fewer, or split the suite.`
      : undefined;
  return (
    over(trials, "trials", LIMITS.trials) ??
    over(sizes.length * columns, "combinations of eval, target and axis values", LIMITS.results) ??
    over(cases, "cases", LIMITS.cases)
  );
}

/** Loading checks this too. Call it again once flags have changed the trials or the axes. */
export function checkMatrixSize(suite: Suite): void {
  const problem = oversizeMatrix(
    suite,
    suite.evals.map(({ dataset }) => dataset.size),
  );
  if (problem !== undefined) throw new TenureError("input", problem);
}

async function resolveSuite(document: LocatedDocument, folder: string, file?: string): Promise<Suite> {
  const entry = document.decode(suiteFile(folder));
  const { targets, judges = [], axes = {}, trials = 1, seed, threshold = 1, concurrency = {} } = entry;
  const checkSize = (sizes: readonly number[]): void => {
    const problem = oversizeMatrix({ targets, axes, trials }, sizes);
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
  return resolveSuite(await readDocument(file), dirname(resolve(file)), resolve(file));
}

/** As `loadSuite`, for a value written like a suite file, with paths relative to `folder`. */
export async function suiteFrom(value: unknown, folder: string): Promise<Suite> {
  return resolveSuite(new LocatedDocument("suite", value), resolve(folder));
}
