import { messageOf, shortId, TenureError } from "@tenure/contracts";
import { folderOf, mergePacing, type Plan, type Selection } from "@tenure/evals/plan";
import type { Summary } from "@tenure/evals/results";
import {
  type Callees,
  changesIn,
  countsOf,
  endSession,
  type RunSession,
  recordPlan,
  startSession,
  whatIsLeft,
} from "@tenure/evals/runs";
import type { Suite } from "@tenure/evals/suite";
import { withDotEnv } from "@tenure/formats";
import { scoped } from "@tenure/host";
import { StoreError } from "@tenure/log";
import { findRun, findRunWithContent, summaryFrom, summaryOf } from "@tenure/queries";
import type { Runtime } from "@tenure/runner";
import { ownTask, runStep, type Stop, startTask, type TaskChain, takeTask, type WorkEnd } from "@tenure/runner";
import { rewind, taskAggregate } from "@tenure/workflow";
import { Lockstep } from "./cases/lockstep.ts";
import { Execution, type RunOptions } from "./execution.ts";
import { planRescore, planStudy, planStudyRescore, planSuite } from "./plan/planning.ts";
import { lostRun, planResume, type ResumeOptions, type Resumption } from "./plan/resuming.ts";
import { openPlan, sealPlan } from "./plan/sealed-plan.ts";
import { portsOf } from "./ports.ts";
import { type OutageHandling, RunStream } from "./record/run-stream.ts";
import { recordSaved, type SavedResults, savedResultsIn, saveResults } from "./record/saved-results.ts";
import { resolveRuns } from "./sources/reuse.ts";
import type { Source } from "./sources/source.ts";
import { hostStudy, reopenStudy, type StudyCommand, startStudy } from "./sources/study.ts";
import { openSuite } from "./sources/suite.ts";

export interface StartOptions extends RunOptions {
  /** The run's id, which is also its task's. By default a fresh one. */
  readonly id?: string | undefined;
  /** The task that this run is a step of. */
  readonly parent?: string | undefined;
  /** The name of its task's only step. */
  readonly step?: string | undefined;
}

const outageHandlingOf = ({ signal, onNotice }: RunOptions, closed: AbortSignal): OutageHandling => ({
  signal: signal ?? closed,
  onOutage: (cause) => onNotice?.(`the store is not taking writes, so the run waits. ${cause}`),
});

function mendedIn(runtime: Runtime, stream: RunStream, plan: Plan, parent: string | undefined): Callees | undefined {
  const earlier = openPlan(runtime, stream.id, stream.run.plan as Plan).source;
  const { source, sealed } = sealPlan(runtime, stream.id, plan, parent);
  if (source.kind === "study" || earlier.kind === "study" || plan.source.kind === "study") return undefined;
  const { targets, judges } = source.suite;
  const mended = { targets, judges, sealed };
  return changesIn(earlier.suite, plan.source.suite).length > 0 ? mended : undefined;
}

/** One start or resume, as the only step of the run's task. The task is Done once no case is errored or pending. */
async function runSession(
  runtime: Runtime,
  stream: RunStream,
  chain: TaskChain,
  source: Source,
  options: RunOptions,
  { plan, saved }: Resumption,
): Promise<void> {
  const { term } = chain.task;
  const settings = { ...options, maxCostUsd: options.maxCostUsd ?? saved[0]?.maxCostUsd };

  let failure: string | undefined;
  // The store that failed the run fails its task's last event too, which need not be said twice.
  const onProblem = (message: string): void => (message === failure ? undefined : options.onNotice?.(message));

  const work = (_: unknown, stopped: AbortSignal): Promise<WorkEnd> =>
    scoped(stopped, async (signal, abort) => {
      const outages = { ...outageHandlingOf(options, signal), signal };
      // At level 1 a resume takes only changes that cannot alter an answer, and those need no record.
      const mended = runtime.log.level > 1 ? mendedIn(runtime, stream, plan, chain.task.spec.parent) : undefined;
      await stream.decide(startSession(term, settings, mended), outages);
      const session = stream.run.session as RunSession;
      const execution = new Execution({ runtime, stream, plan, session, options, signal, abort });
      try {
        await recordSaved(execution, saved);
        execution.lockstep = await Lockstep.of(execution);
        options.onStart?.({ id: stream.id, progress: () => execution.progress() });
        await source.run(execution).catch((error) => execution.fail(error));
        await execution.finish();

        const whyEarly = execution.haltedBecause ?? (stopped.reason as Stop | undefined)?.reason;
        await stream.decide(endSession(term, whyEarly, execution.lockstep?.comparisons.result), outages);
        const left = whatIsLeft(countsOf(stream.run), stream.run.session?.ended?.stoppedEarly);
        const reason = stream.run.session?.ended?.reason;
        if (reason) execution.notify(`the run ended early: ${reason}`);
        return left === undefined ? { kind: "done" } : { kind: "failed", reason: `${left} left` };
      } catch (error) {
        failure = messageOf(error);
        await saveResults(execution, error);
        throw error;
      }
    });

  const end = await runStep(runtime, chain, work, { signal: options.signal, onProblem }).catch((error) => {
    if (!(error instanceof StoreError)) throw error;
    throw new TenureError("incomplete", `${error.message} Go on with \`tenure eval --resume ${shortId(stream.id)}\`.`);
  });
  const wasReplaced = (await runtime.state.load(taskAggregate, stream.id))?.term !== term;
  if (end.kind === "superseded" && (wasReplaced || stream.run.session?.ended === undefined)) {
    throw new TenureError("incomplete", `This process has stopped: ${end.reason}.`);
  }
}

async function openSource(runtime: Runtime, plan: Plan, options: RunOptions): Promise<Source> {
  const { source } = plan;
  const paced = { ...options, ...mergePacing(plan.pacing, options) };
  if (source.kind === "study") return reopenStudy(runtime, source, paced);
  return openSuite(runtime, plan, source, paced);
}

const storePlan = (runtime: Runtime, stream: RunStream, plan: Plan, options: StartOptions): Promise<void> =>
  stream.decideLarge(
    recordPlan(sealPlan(runtime, stream.id, plan, options.parent)),
    outageHandlingOf(options, runtime.log.closed),
  );

const startRunTask = (
  runtime: Runtime,
  id: string,
  plan: Plan,
  { parent, step = "eval" }: StartOptions,
): Promise<TaskChain> =>
  startTask(runtime, { kind: "eval", name: plan.name, steps: [{ name: step }], cwd: folderOf(plan), parent }, id);

/** Fixes the runs to reuse, before `last` comes to mean this one. */
async function withReuse<Options extends RunOptions>(runtime: Runtime, plan: Plan, options: Options): Promise<Options> {
  if (options.reuse === undefined) return options;
  if (plan.source.kind === "study") {
    throw new TenureError("input", "A study keeps its requests to itself, so none can be reused. Leave out --reuse.");
  }
  return { ...options, reuse: await resolveRuns(runtime, options.reuse) };
}

async function start(runtime: Runtime, given: Plan, source: Source, asked: StartOptions): Promise<Summary> {
  const options = await withReuse(runtime, given, asked);
  const { id = runtime.newId() } = options;
  const plan = { ...given, pacing: mergePacing(given.pacing, options) };
  const stream = await RunStream.open(runtime, id);
  // The plan goes first, so that every run that anyone can see is resumable.
  await storePlan(runtime, stream, plan, options);
  await runSession(runtime, stream, await startRunTask(runtime, id, plan, options), source, options, {
    plan,
    saved: [],
  });
  stream.view.save();
  return summaryFrom(await findRun(runtime, id));
}

/** Creates a run again, under its old id, in a store that has lost it. */
async function recreate(runtime: Runtime, saved: SavedResults, options: RunOptions): Promise<TaskChain> {
  const { run } = saved;
  const plan = openPlan(runtime, run, saved.plan);
  const stream = await RunStream.open(runtime, run);
  if (stream.run.plan === undefined) await storePlan(runtime, stream, plan, options);
  return startRunTask(runtime, run, plan, {});
}

/** A suite's calls also get the variables of the `.env` beside it. */
const runtimeFor = (runtime: Runtime, { source }: Plan): Runtime =>
  source.kind === "suite" ? { ...runtime, env: withDotEnv(runtime.env, source.suite.folder) } : runtime;

/** Runs a plan, once all that can be checked beforehand has been. */
export async function runPlan(given: Runtime, plan: Plan, options: StartOptions = {}): Promise<Summary> {
  const runtime = runtimeFor(given, plan);
  const source = await openSource(runtime, plan, options);
  return start(runtime, plan, source, options).finally(source.close);
}

/** Runs a suite from `loadSuite` or `suiteFrom`. It rejects only if the run cannot start or cannot be recorded. */
export async function runSuite(
  runtime: Runtime,
  suite: Suite,
  options: StartOptions & Selection = {},
): Promise<Summary> {
  return runPlan(runtime, await planSuite(suite, options), options);
}

/** Starts a study, and lets `work` use its plan and then run it. */
export async function withStudy<A>(
  { env }: Pick<Runtime, "env">,
  launch: StudyCommand,
  options: StartOptions & Selection,
  work: (plan: Plan, run: (runtime: Runtime) => Promise<Summary>) => Promise<A>,
): Promise<A> {
  const study = await startStudy({ env }, launch, options);
  try {
    const source = { kind: "study", ...launch, evals: study.evals } as const;
    const plan = await planStudy(study.name, source, options);
    return await work(plan, (runtime) => start(runtime, plan, hostStudy(study, source), options));
  } finally {
    await study.close();
  }
}

/** Runs what is missing, errored or was skipped, after recording any results that were saved outside the store. */
export async function resumeRun(runtime: Runtime, typed: string, options: ResumeOptions = {}): Promise<Summary> {
  const allSaved = await savedResultsIn(runtime.home, portsOf(runtime).lineFiles);
  const lost = await lostRun(runtime, typed, allSaved);
  const created = lost && (await recreate(runtime, lost, options));
  const { stream: reader, task } = await findRunWithContent(runtime, lost?.run ?? typed);
  const stream = RunStream.continuing(runtime, reader);
  const isDone = task.status === "Done";
  if (isDone && countsOf(stream.run).pending === 0 && ![...stream.run.notes.values()].some(({ skipped }) => skipped)) {
    options.onNotice?.("the run is complete, so there is nothing to resume");
    return summaryOf(runtime, stream.id);
  }
  const files = allSaved.filter(({ run }) => run === stream.id);
  const resumption = await planResume(runtime, stream, files, options);
  const settings = await withReuse(runtime, resumption.plan, options);
  const own = runtimeFor(runtime, resumption.plan);
  const source = await openSource(own, resumption.plan, options);
  try {
    // A killed owner may have left servers behind, even if no case needs one now.
    await runtime.reaper.sweep();
    const chain =
      created ??
      (isDone
        ? await ownTask(runtime, stream.id, rewind(0, false, runtime.machine.self))
        : await takeTask(runtime, stream.id, options.takeOver === true));
    await runSession(own, stream, chain, source, settings, resumption);
  } finally {
    await source.close();
  }
  return summaryOf(runtime, stream.id);
}

async function runToRescore(runtime: Runtime, typed: string): Promise<{ id: string; plan: Plan }> {
  const { stream, plan } = await findRunWithContent(runtime, typed);
  if (!stream.run.session?.ended?.stoppedEarly) return { id: stream.id, plan };
  const run = shortId(stream.id);
  throw new TenureError(
    "input",
    `Run ${run} stopped early, and other scorers may need more samples. Run the suite with \`--until-decided --reuse ${run}\`, which makes only the missing calls, or first finish the run with \`tenure eval --resume ${run}\`.`,
  );
}

/** A new run from another's recorded responses and a suite's scorers. It calls no target. */
export async function rescoreRun(
  runtime: Runtime,
  typed: string,
  suite: Suite,
  options: StartOptions = {},
): Promise<Summary> {
  const { id, plan } = await runToRescore(runtime, typed);
  return runPlan(runtime, await planRescore(id, plan, suite), options);
}

/** A new run in which a study scores another's recorded transcripts. It calls no target. */
export async function rescoreStudy(
  runtime: Runtime,
  typed: string,
  launch: StudyCommand,
  options: StartOptions = {},
): Promise<Summary> {
  const { stream, plan } = await findRunWithContent(runtime, typed);
  return runPlan(runtime, planStudyRescore(stream.id, plan, launch), options);
}
