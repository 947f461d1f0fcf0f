import type { Target } from "@tenure/evals/calls";
import { OpenReasoning } from "@tenure/evals/cases";
import { DEFAULT_PROVIDER } from "@tenure/evals/limiter";
import { caseIn, Matrix, type Plan, type PlannedCase, type SuiteSource } from "@tenure/evals/plan";
import { buildCall } from "@tenure/evals/prompts";
import { type CaseStatus, exchangesIn } from "@tenure/evals/runs";
import { type Eval, leavesOf, type Suite, type TargetSpec, withAxisFiles } from "@tenure/evals/suite";
import { samplesOf, verifyDataset } from "@tenure/formats";
import { latestRecords } from "@tenure/queries";
import type { Runtime } from "@tenure/runner";
import {
  loadScorers,
  missingKey,
  openSandboxes,
  openTools,
  providerOf,
  type Toolbox,
  whyFewerCalls,
} from "@tenure/targets";
import * as E from "fp-ts/lib/Either.js";
import pLimit, { type LimitFunction } from "p-limit";
import { driveCase } from "../cases/case-driver.ts";
import { anyDue, type CaseWork, countDue, type DueCases, forEachDueCase, hasResponse } from "../cases/due-cases.ts";
import { type Callee, Grader, type GraderParts } from "../cases/grader.ts";
import { allOf } from "../cases/window.ts";
import type { Execution, RunOptions } from "../execution.ts";
import { portsOf } from "../ports.ts";
import { refuseUnservable, Servers } from "../serve/serve.ts";
import type { ServedTarget } from "../serve/server.ts";
import { type EarlierRun, readEarlierRun } from "./earlier-run.ts";
import { Reuse } from "./reuse.ts";
import { rightOf, type Source } from "./source.ts";

const isServed = (spec: TargetSpec): spec is ServedTarget => spec.kind === "api" && spec.serve !== undefined;

const costsNothing = (spec: TargetSpec): boolean =>
  spec.price ? Object.values(spec.price).every((usd) => usd === 0) : isServed(spec) || spec.kind === "recorded";

const whyNoCost = ({ price }: TargetSpec): string =>
  price
    ? "its answer stated no token usage. Have it report usage, or start the run without the cap"
    : "it has no price. Give it one in the suite, or `price: { input: 0, output: 0 }` if it is free";

const lacksResponse = (status: CaseStatus): boolean => !hasResponse(status);

function once(act: () => void): () => void {
  let isDone = false;
  return () => {
    if (!isDone) act();
    isDone = true;
  };
}

interface Parts extends GraderParts {
  readonly suite: Suite;
  /** Every target and judge but those that are served, or lack a key. */
  readonly opened: ReadonlyMap<TargetSpec, Target>;
  /** By eval. */
  readonly toolboxes: ReadonlyMap<string, Toolbox>;
  readonly earlierRun: EarlierRun | undefined;
}

/** Flags that will not do all that they seem to. */
function* warningsAbout({ suite, earlierRun }: Parts, { cap, context }: Execution): Generator<string> {
  const called = [...(earlierRun ? [] : suite.targets), ...suite.judges].filter(({ kind }) => kind !== "recorded");
  const providers = new Set(called.map((spec) => providerOf(spec) ?? DEFAULT_PROVIDER));
  for (const name of Object.keys(context.options.concurrency?.providers ?? {})) {
    if (!providers.has(name)) yield `no target has the provider ${name}. Theirs are: ${[...providers].join(", ")}`;
  }
  if (context.plan.stopping && suite.judges.some(isServed))
    yield "a served judge starts after all targets, so --until-decided cannot stop before its cases have run";
  const fewer = whyFewerCalls(called, cap);
  if (fewer !== undefined) yield fewer;
}

class SuiteRun {
  private readonly evals: ReadonlyMap<string, Eval>;
  private readonly grader: Grader;
  private readonly servers: Servers;
  /** Tools may keep state, so no more cases share them at once than the user allows calls. */
  private readonly withTools: LimitFunction;
  private hasWaitingCases = false;
  private openReasoning: OpenReasoning | undefined;
  /** These two are kept under `--until-decided`. */
  private readonly evidenceSoFar: OpenReasoning;
  private readonly waiting = new Map<PlannedCase, (opensReasoning: boolean) => Promise<unknown>>();

  constructor(
    private readonly execution: Execution,
    private readonly parts: Parts,
    private readonly reuse: Reuse,
  ) {
    this.evals = new Map(parts.suite.evals.map((each) => [each.name, each]));
    this.grader = new Grader(execution, parts, reuse);
    this.servers = new Servers(execution, parts.suite.targets.filter(isServed));
    this.evidenceSoFar = new OpenReasoning(parts.suite.targets);
    this.withTools = pLimit(execution.cap);
  }

  async run(): Promise<void> {
    const { targets, judges } = this.parts.suite;
    const { env } = this.execution.context.runtime;
    for (const warning of warningsAbout(this.parts, this.execution)) this.execution.notify(warning);
    for (const spec of judges) {
      const reason = missingKey(spec, env);
      if (reason !== undefined) this.execution.notify(`the judge ${spec.name} cannot score: ${reason}`);
      this.grader.judges.set(spec.name, reason === undefined ? (this.calleeFor(spec) ?? "later") : { reason });
    }
    await allOf(targets.map((spec) => this.runTarget(spec).finally(() => this.servers.settle(spec))));
    if (this.hasWaitingCases) await this.gradeWaitingCases();
    // Served judges come last and one at a time, since they may need the very units that the targets held.
    for (const spec of judges) if (isServed(spec) && !missingKey(spec, env)) await this.runServedJudge(spec);
  }

  private calleeFor(spec: TargetSpec): Callee | undefined {
    const { dispatcher, context } = this.execution;
    const target = this.parts.opened.get(spec);
    return (
      target &&
      this.priced({ spec, route: () => target, queue: dispatcher.openQueue(providerOf(spec), context.signal, spec) })
    );
  }

  private priced(callee: Callee): Callee {
    if (!costsNothing(callee.spec)) this.execution.requireCosts(callee.queue, whyNoCost(callee.spec));
    return callee;
  }

  private async runTarget(spec: TargetSpec): Promise<void> {
    const { execution } = this;
    const { name } = spec;
    const { earlierRun } = this.parts;
    const absence = earlierRun ? earlierRun.whySkipped(name) : missingKey(spec, execution.context.runtime.env);
    if (absence !== undefined) {
      if (!(await this.needsCalls(spec))) return;
      if (earlierRun || spec.optional) execution.stopTarget(name, absence, true);
      else execution.stopTarget(name, `${absence}. Set it, or mark the target \`optional: true\``);
      return;
    }
    const stopped = isServed(spec) && !earlierRun ? await this.runServed(spec) : await this.runDirectly(spec);
    if (stopped !== undefined) execution.stopTarget(name, stopped);
  }

  /** Does all that needs no call, which is to score and to reuse, and says whether any case is left. */
  private async needsCalls(target: TargetSpec): Promise<boolean> {
    await this.driveCases(target, undefined, this.reuse.isEmpty ? hasResponse : undefined);
    return anyDue(this.execution, target, lacksResponse);
  }

  /** Gives the reason if the target stopped early, as `runServed` does. */
  private async runDirectly(spec: TargetSpec): Promise<string | undefined> {
    const callee = this.calleeFor(spec);
    await this.driveCases(spec, callee);
    return anyDue(this.execution, spec, lacksResponse) ? callee?.queue.target.stopped : undefined;
  }

  private async runServed(spec: ServedTarget): Promise<string | undefined> {
    if (!(await this.needsCalls(spec))) return undefined;
    const { lockstep } = this.execution;
    return this.servers.serve(spec, {
      isNeeded: lockstep && (() => lockstep.comparisons.needs(spec.name)),
      count: () => countDue(this.execution, spec, lacksResponse),
      drive: (callee, onCallsDone) => this.driveCases(spec, this.priced(callee), lacksResponse, onCallsDone),
    });
  }

  private gradeAll(onCallsDone?: () => void): Promise<void> {
    return allOf(
      this.parts.suite.targets.map((target) => this.driveCases(target, undefined, hasResponse, onCallsDone)),
    );
  }

  /** Scores the replies that may have been cut off inside their reasoning, now that all others are in. */
  private async gradeWaitingCases(): Promise<void> {
    const { matrix, context, halted } = this.execution;
    if (halted.aborted) return;
    const evidence = new OpenReasoning(this.parts.suite.targets);
    for await (const records of latestRecords(context.runtime, context.stream)) {
      for (const record of records) {
        const planned = caseIn(matrix.blockAt(record.case), record.case, record.sample);
        for (const { reply } of exchangesIn(record)) evidence.add(planned, reply);
      }
    }
    this.openReasoning = evidence;
    await this.gradeAll();
  }

  private async runServedJudge(spec: ServedTarget): Promise<void> {
    const { execution, grader } = this;
    const reason = await this.servers.serve(spec, {
      count: () => this.parts.suite.targets.reduce((sum, target) => sum + countDue(execution, target, hasResponse), 0),
      drive: (callee, onCallsDone) => {
        grader.judges.set(spec.name, this.priced(callee));
        return this.gradeAll(onCallsDone);
      },
    });
    grader.judges.set(spec.name, { reason: reason ?? "It gave no verdict while its server was up." });
    if (reason === undefined || execution.halted.aborted) return;
    execution.notify(`the judge ${spec.name} cannot score: ${reason}`);
    await this.gradeAll();
  }

  private driveCases(
    target: TargetSpec,
    callee: Callee | undefined,
    wants?: DueCases["wants"],
    onCallsDone?: () => void,
  ): Promise<void> {
    return forEachDueCase(this.execution, {
      target,
      wants,
      queue: callee?.queue,
      samplesOf: (name) => samplesOf(this.evals.get(name) as Eval),
      drive: (work) => {
        if (onCallsDone === undefined) return this.drive(work, target, callee);
        // A target's server need not wait for the scoring, but a judge's must.
        const done = once(() => {
          work.route?.countCase?.();
          onCallsDone();
        });
        return this.drive(work, target, callee, callee && done).finally(done);
      },
    });
  }

  private async drive(
    work: CaseWork,
    target: TargetSpec,
    callee: Callee | undefined,
    onAnswered?: () => void,
  ): Promise<void> {
    const { suite, toolboxes, earlierRun } = this.parts;
    const { planned, sample } = work;
    const spec = this.evals.get(planned.eval) as Eval;
    const built = buildCall(spec, sample, withAxisFiles(planned.params, suite.axisFiles), planned.seed);
    if (E.isLeft(built)) return work.record({ attempts: 0, outcome: "errored", error: built.left });
    const call = built.right;
    const known = earlierRun && !work.earlier?.reply ? await earlierRun.find(planned, call) : work.earlier;
    const { execution, grader, reuse } = this;
    const toolbox = toolboxes.get(spec.name);
    const opensReasoning = this.openReasoning?.holdsFor(planned);
    const context = {
      execution,
      work,
      eval: spec,
      call,
      target,
      callee,
      toolbox,
      grader,
      reuse,
      opensReasoning,
      onAnswered,
    };
    const start = { attempts: 0, ...known, prompt: call.messages, expected: sample.expected };
    if (toolbox) this.withTools.concurrency = execution.cap;
    const { isWaiting, answered } = await (toolbox
      ? this.withTools(driveCase, context, start)
      : driveCase(context, start));
    this.hasWaitingCases ||= isWaiting;
    if (!execution.lockstep || !answered || this.openReasoning) return;
    for (const { reply } of exchangesIn(answered)) this.evidenceSoFar.add(planned, reply);
    if (isWaiting) this.waiting.set(planned, (opensReasoning) => driveCase({ ...context, opensReasoning }, answered));
    await this.gradeEarly();
  }

  /** One case that waited for the end of the run would keep every comparison from being decided. */
  private async gradeEarly(): Promise<void> {
    const { waiting, evidenceSoFar } = this;
    const ready = [...waiting].filter(([planned]) => evidenceSoFar.hasEnoughFor(planned));
    for (const [planned] of ready) waiting.delete(planned);
    await allOf(ready.map(([planned, grade]) => grade(evidenceSoFar.holdsFor(planned))));
  }
}

/** Checks all that can be checked before a call is made, and opens the targets and judges that need no server. */
export async function openSuite(
  runtime: Runtime,
  plan: Plan,
  source: SuiteSource,
  options: RunOptions,
): Promise<Source> {
  const { env } = runtime;
  const withTimeout = (spec: TargetSpec): TargetSpec => ({ ...spec, timeoutMs: options.timeoutMs ?? spec.timeoutMs });
  const scorers = source.suite.evals.flatMap((each) => each.scorers);
  const judging = new Set(leavesOf(scorers).flatMap((scorer) => (scorer.type === "judge" ? scorer.judge : [])));
  const judges = source.suite.judges.filter(({ name }) => judging.has(name)).map(withTimeout);
  const suite = { ...source.suite, targets: source.suite.targets.map(withTimeout), judges };

  for (const { dataset } of suite.evals.flatMap((each) => [each, each.fewShot ?? []].flat()))
    await verifyDataset(dataset);
  const callFunction = await rightOf(loadScorers(scorers, env, options.timeoutMs));
  const runProgram = await openSandboxes(scorers, env);
  const earlierRun =
    source.rescores === undefined ? undefined : await readEarlierRun(runtime, source.rescores, new Matrix(plan.evals));
  const opened = new Map<TargetSpec, Target>();
  const toolboxes = new Map<string, Toolbox>();
  const close = (): Promise<void> => allOf([...opened.values(), ...toolboxes.values()].map((each) => each.close()));
  try {
    for (const spec of [...(earlierRun ? [] : suite.targets), ...judges]) {
      if (missingKey(spec, env) !== undefined) continue;
      if (!isServed(spec))
        opened.set(spec, await rightOf(portsOf(runtime).openTarget(spec, { env, folder: suite.folder })));
      else await refuseUnservable(runtime, spec, options);
    }
    for (const { name, toolSource } of earlierRun ? [] : suite.evals) {
      if (toolSource)
        toolboxes.set(name, await openTools(toolSource, { env, folder: suite.folder }, options.timeoutMs));
    }
  } catch (error) {
    await close();
    throw error;
  }
  const parts = { suite, judges, callFunction, runProgram, opened, toolboxes, earlierRun };
  return {
    async run(execution) {
      const reuse = await Reuse.read(execution.context);
      if (execution.context.session.reuse && reuse.isEmpty) execution.notify("found no response that can be reused");
      await new SuiteRun(execution, parts, reuse).run();
    },
    close,
  };
}
