import { shortId, TenureError } from "@tenure/contracts";
import type { StudyEval } from "@tenure/evals/calls";
import {
  countCases,
  countVariants,
  labelOf,
  Matrix,
  type Plan,
  type PlannedEval,
  type SampleFilter,
  type Selection,
  type StudySource,
  selectEvals,
  selectSamples,
  stoppingRuleOf,
} from "@tenure/evals/plan";
import { questionOf } from "@tenure/evals/prompts";
import type { Eval, EvalLabels, Replicas, Sample, Suite, TargetSpec } from "@tenure/evals/suite";
import { checkMatrixSize, readSamples, withDotEnv } from "@tenure/formats";
import { type Environment, missingKey } from "@tenure/targets";
import * as E from "fp-ts/lib/Either.js";
import { type StudyCommand, samplesOfStudy, whyUnavailable } from "../sources/study.ts";
import { type Preview, previewOf } from "./preview.ts";

type SamplesOf = (evalName: string) => AsyncIterable<Sample> | Iterable<Sample>;

async function countSamples(each: PlannedEval, filter: SampleFilter, samplesOf: SamplesOf): Promise<number> {
  if (!filter.samples?.length && !filter.tags?.length) return Math.min(each.samples, filter.limit ?? each.samples);
  let count = 0;
  for await (const _ of selectSamples(samplesOf(each.name), filter)) count += 1;
  return count;
}

async function select(
  all: readonly PlannedEval[],
  selection: Selection,
  samplesOf: SamplesOf,
): Promise<Pick<Plan, "evals" | "filter" | "stopping">> {
  const chosen = selectEvals(all, selection);
  if (E.isLeft(chosen)) throw new TenureError("input", chosen.left);
  const filter = { samples: selection.samples, tags: selection.tags, limit: selection.limit };
  const evals: PlannedEval[] = [];
  for (const each of chosen.right) {
    const counted = { ...each, samples: await countSamples(each, filter, samplesOf) };
    if (countCases([counted]) > 0) evals.push(counted);
  }
  if (evals.length === 0)
    throw new TenureError("input", "No case is left to run. Check the samples, tags and limit that you chose.");
  checkMatrixSize(evals);
  const stopping = stoppingRuleOf(evals, selection);
  if (E.isLeft(stopping)) throw new TenureError("input", stopping.left);
  return { evals, filter, ...(stopping.right && { stopping: stopping.right }) };
}

const samplesIn =
  (suite: Suite): SamplesOf =>
  (name) =>
    readSamples((suite.evals.find((each) => each.name === name) as Eval).dataset);

const figuresOf = ({
  dataset,
  threshold,
  benchmark,
  version,
}: Eval): Pick<PlannedEval, "samples" | keyof EvalLabels> => ({
  ...{ samples: dataset.size, threshold, benchmark, version },
});

/** Pins only what was chosen, so that a dataset or module that takes no part cannot stand in the way of a resume. */
function narrowed(suite: Suite, evals: readonly PlannedEval[]): Suite {
  const [names, targets] = [new Set(evals.map(({ name }) => name)), new Set(evals.flatMap((each) => each.targets))];
  const isChosen = ({ name, when = {} }: TargetSpec): boolean =>
    targets.has(name) &&
    Object.entries(when).every(([axis, value]) => evals.some(({ axes }) => axes[axis]?.includes(value)));
  return {
    ...suite,
    evals: suite.evals.filter(({ name }) => names.has(name)),
    targets: suite.targets.filter(isChosen),
  };
}

export async function planSuite(suite: Suite, selection: Selection = {}): Promise<Plan> {
  const { name, threshold, concurrency, axes, trials, seed } = suite;
  const targets = [...new Set(suite.targets.map((target) => target.name))];
  const all = suite.evals.map((each) => ({ name: each.name, ...figuresOf(each), targets, axes, trials, seed }));
  const chosen = await select(all, selection, samplesIn(suite));
  return {
    name,
    threshold,
    pacing: { concurrency },
    ...chosen,
    source: { kind: "suite", suite: narrowed(suite, chosen.evals) },
  };
}

const plannedStudyEval = ({ samples, targets, ...same }: StudyEval): PlannedEval => ({
  ...same,
  samples: samples.length,
  targets: targets.map(({ name }) => name),
});

export async function planStudy(name: string, source: StudySource, selection: Selection = {}): Promise<Plan> {
  const chosen = await select(source.evals.map(plannedStudyEval), selection, (each) =>
    samplesOfStudy(source.evals, each),
  );
  return { name, threshold: 1, pacing: { concurrency: {} }, ...chosen, source };
}

/** The old run gives the matrix and the prompts. The new suite gives the datasets, scorers, judges and threshold. */
export async function planRescore(run: string, old: Plan, suite: Suite): Promise<Plan> {
  if (old.source.kind === "study") {
    throw new TenureError("input", `Run ${shortId(run)} is of a study. Give --study 'COMMAND' in place of a suite.`);
  }
  const pinned = old.source.suite;
  const evals = pinned.evals.flatMap((old) =>
    suite.evals.filter(({ name }) => name === old.name).map((each) => ({ ...each, ...questionOf(old) })),
  );
  if (evals.length === 0) {
    const names = pinned.evals.map(({ name }) => name).join(", ");
    throw new TenureError(
      "input",
      `The suite has none of the evals of run ${shortId(run)}. Name one of its evals: ${names}.`,
    );
  }
  const all = old.evals.flatMap((each) =>
    evals.filter(({ name }) => name === each.name).map((spec) => ({ ...each, ...figuresOf(spec) })),
  );
  const merged = { ...suite, evals, targets: pinned.targets, axisFiles: pinned.axisFiles };
  const chosen = await select(all, old.filter, samplesIn(merged));
  const { name, threshold, concurrency } = suite;
  return {
    name,
    threshold,
    pacing: { concurrency },
    ...chosen,
    source: { kind: "suite", suite: merged, rescores: run },
  };
}

export function planStudyRescore(run: string, old: Plan, launch: StudyCommand): Plan {
  if (old.source.kind === "study") return { ...old, source: { ...old.source, ...launch, rescores: run } };
  throw new TenureError("input", `Run ${shortId(run)} is of a suite. Give a suite file in place of --study.`);
}

/** What `eval --dry-run --json` prints. */
export interface DryRun {
  readonly suite: string;
  readonly cases: number;
  readonly totals: { readonly cases: number };
  readonly evals: readonly (PlannedEval & Preview & { readonly variants: number; readonly cases: number })[];
  /** Why each target that would get no call, be it skipped or stopped, would get none. */
  readonly skipped: Readonly<Record<string, string>>;
  /** Of each served target or judge that states them. */
  readonly replicas: Readonly<Record<string, Replicas>>;
}

const replicasIn = ({ targets, judges }: Suite): Record<string, Replicas> =>
  Object.fromEntries(
    [...targets, ...judges].flatMap((spec) =>
      spec.kind === "api" && spec.serve?.replicas ? [[labelOf(spec), spec.serve.replicas]] : [],
    ),
  );

export async function dryRunOf(plan: Plan, env: Environment): Promise<DryRun> {
  const { source } = plan;
  const cases = countCases(plan.evals);
  const whySkipped = (target: string): string | undefined => {
    if (source.kind === "study") return whyUnavailable(source.evals, target);
    const spec = source.suite.targets.find(({ name }) => name === target);
    return spec && missingKey(spec, withDotEnv(env, source.suite.folder));
  };
  const skipped = new Matrix(plan.evals).targets.map((target) => [target, whySkipped(target)]);
  return {
    suite: plan.name,
    cases,
    totals: { cases },
    evals: await Promise.all(
      plan.evals.map(async (each) => ({
        ...each,
        variants: countVariants(each.axes),
        cases: countCases([each]),
        ...(await previewOf(plan, each)),
      })),
    ),
    skipped: Object.fromEntries(skipped.filter(([, reason]) => reason !== undefined)),
    replicas: source.kind === "suite" ? replicasIn(source.suite) : {},
  };
}
