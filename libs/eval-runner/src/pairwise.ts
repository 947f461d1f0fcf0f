import { shortId, TenureError } from "@tenure/contracts";
import { DEFAULT_RUBRIC, type Preference, pairwiseEval, preferenceOf } from "@tenure/evals/results";
import { childrenOf, isPairwise, PAIRWISE_STEP } from "@tenure/projections";
import { findRun, findRunWithContent, type Pairing, rowsOf } from "@tenure/queries";
import type { Runtime } from "@tenure/runner";
import type { RunOptions } from "./execution.ts";
import { openPlan } from "./plan/sealed-plan.ts";
import { runSuite } from "./run-suite.ts";

interface PairwiseOptions extends RunOptions {
  readonly judge: string;
  readonly rubric?: string | undefined;
}

/**
 * Has a judge of the candidate's suite compare each pair of responses. The calls are paid for, so they are a run of
 * their own. It is a child of the candidate's, which erases it too, and it reuses the verdicts of earlier ones.
 */
export async function judgePairs(runtime: Runtime, sides: Pairing, options: PairwiseOptions): Promise<Preference> {
  const { judge, rubric = DEFAULT_RUBRIC } = options;
  const [baseline, { run: parent }] = sides;
  await findRunWithContent(runtime, baseline.run);
  const { plan, task } = await findRunWithContent(runtime, parent);
  const { source } = openPlan(runtime, parent, plan);
  const target = source.kind === "suite" ? source.suite.judges.find(({ name }) => name === judge) : undefined;
  if (source.kind !== "suite" || target === undefined) {
    const advice = `Add it under \`judges\` in the suite, and run: tenure rescore ${shortId(parent)} SUITE`;
    throw new TenureError("input", `Run ${shortId(parent)} has no judge named "${judge}". ${advice}`);
  }
  const asked = await pairwiseEval("pairwise", sides, rubric);
  if (asked.dataset.size === 0) throw new TenureError("input", "The two sides have no answered case in common.");

  const earlier = childrenOf(runtime.state, { id: parent, task }).filter((child) => isPairwise(child.task));
  const { folder, concurrency } = source.suite;
  const suite = { name: `${plan.name}, judged in pairs`, folder, concurrency, evals: [asked], targets: [target] };
  const { run } = await runSuite(
    runtime,
    { ...suite, judges: [], axes: {}, trials: 1, threshold: 0 },
    { ...options, parent, step: PAIRWISE_STEP, reuse: earlier.length > 0 ? earlier.map(({ id }) => id) : undefined },
  );
  const rows = rowsOf(runtime, await findRun(runtime, run));
  const stoppedEarly = sides.some(({ found }) => found.stream.run.session?.ended?.stoppedEarly);
  return { run, judge, ...(await preferenceOf(rows, asked.dataset.size, stoppedEarly)) };
}
