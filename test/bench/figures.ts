import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** One measurement beside its baseline from the same run. */
export interface Figure {
  readonly work: string;
  readonly unit: string;
  readonly value: number;
  readonly baseline: { readonly name: string; readonly value: number };
  /** A bound on `value` divided by the baseline's. */
  readonly goal?: { readonly atMost: number } | { readonly atLeast: number };
}

/** Yields each figure as it is measured, or a sentence on what it had to leave out. */
export type Benchmark = () => AsyncGenerator<Figure | string>;

const rounded = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

export function describeFigure({ work, unit, value, baseline, goal }: Figure): string {
  const ratio = value / baseline.value;
  const figures = `${work}: ${rounded(value)} ${unit}; ${baseline.name}: ${rounded(baseline.value)}; ${ratio.toFixed(2)} ×`;
  if (!goal) return `        ${figures}`;
  const [isMet, bound] =
    "atMost" in goal
      ? [ratio <= goal.atMost, `at most ${goal.atMost}`]
      : [ratio >= goal.atLeast, `at least ${goal.atLeast}`];
  return `${isMet ? "met   " : "MISSED"}  ${figures} (goal: ${bound} ×)`;
}

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of each kind of work. They take turns, so that a busy moment weighs on all alike. */
export async function medianTimes(rounds: number, ...works: readonly (() => unknown)[]): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of works.entries()) times[index]?.push(await millisecondsOf(work));
  }
  return times.map(median);
}

const SCRATCH = mkdtempSync(join(tmpdir(), "tenure-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** A folder that lasts until the benchmarks end. */
export const scratchFolder = (): string => mkdtempSync(join(SCRATCH, "work-"));
