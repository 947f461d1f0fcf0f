import { TenureError } from "@tenure/contracts";
import { type Answer, type Call, probeOf } from "@tenure/evals/calls";
import { type CaseData, progressIn } from "@tenure/evals/cases";
import { type Block, caseIn, type PlannedCase, selectSamples, variantIn } from "@tenure/evals/plan";
import { type CaseStatus, caseStatusOf, isDue, revisionOf } from "@tenure/evals/runs";
import { answers, type Sample, type TargetSpec } from "@tenure/evals/suite";
import type { Execution } from "../execution.ts";
import { type CallQueue, type Dispatched, type Measured, settled, type Try } from "./dispatcher.ts";
import type { Callee, Route } from "./grader.ts";
import type { Started } from "./lockstep.ts";
import { Window } from "./window.ts";

/** One case on its way to an outcome. */
export class CaseWork {
  /** That of its latest call. */
  route: Route | undefined;
  /** Whether it holds the result of a call, which a kill would lose. */
  private isInBacklog = false;

  constructor(
    private readonly execution: Execution,
    readonly planned: PlannedCase,
    readonly sample: Sample,
    /** What is already recorded, if that includes a reply. */
    readonly earlier: CaseData | undefined,
  ) {}

  get hasUnrecordedResult(): boolean {
    return this.isInBacklog;
  }

  async call<A extends Measured>(
    queue: CallQueue,
    attempt: Try<A>,
    probe?: Try<A>,
    isPreferred?: () => boolean,
  ): Promise<Dispatched<A>> {
    // A backlog full of cases that each waited for another call would never clear.
    this.leaveBacklog();
    const result = await this.execution.dispatcher.call(queue, { planned: this.planned, attempt, probe, isPreferred });
    this.isInBacklog = result.kind !== "stopped";
    return result;
  }

  /** A recording costs nothing, so it skips the limiter. Only an API is probed: a program may act on what it is told. */
  async ask(callee: Callee, call: Call): Promise<Dispatched<Answer>> {
    const { spec, queue } = callee;
    const route = callee.route(call);
    this.route = route;
    if (spec.kind === "recorded") return settled(await route.call(call, queue.signal)(), 1);
    const probe: Try<Answer> = (signal) => callee.route(probeOf(call)).call(probeOf(call), signal)();
    const attempt: Try<Answer> = (signal) => route.call(call, signal)();
    return this.call(queue, attempt, spec.kind === "api" ? probe : undefined, route.isPreferred);
  }

  /** With an outcome, this settles the case. Without one, it keeps the response safe. */
  async record(data: CaseData): Promise<void> {
    const { number, key, sample } = this.planned;
    const { tags, group } = this.sample;
    if (data.outcome) this.execution.lockstep?.comparisons.add(number, data.outcome);
    const record = { case: number, key, sample, group, ...(tags.length > 0 && { tags }), ...data };
    await this.execution.recorder.record(record, () => this.leaveBacklog());
    this.leaveBacklog();
  }

  private leaveBacklog(): void {
    if (!this.isInBacklog) return;
    this.isInBacklog = false;
    this.execution.acknowledge();
  }
}

export const hasResponse = (status: CaseStatus): boolean => status === "answered" || status === "unscored";

/** A target, or the one variant of it whose cases are meant. */
export type Variant = Pick<TargetSpec, "name" | "when">;

export interface DueCases {
  readonly target: Variant;
  samplesOf(evalName: string): AsyncIterable<Sample> | Iterable<Sample>;
  /** By default, every case that is due. */
  wants?(status: CaseStatus): boolean;
  /** No more cases are taken on once it has closed. */
  readonly queue?: CallQueue | undefined;
  drive(work: CaseWork): Promise<void>;
}

/** Enough that cases waiting for a retry or a judge leave others to call, and few enough to hold their responses. */
const casesAtOnce = (cap: number): number => Math.max(64, 4 * cap);

type Wanted = Pick<DueCases, "target" | "wants">;

const isWanted = ({ run }: Execution, { target, wants }: Wanted, block: Block, number: number): boolean =>
  answers(target, variantIn(block, number).params) &&
  isDue(run, number) &&
  (wants?.(caseStatusOf(run.caseIndex, number)) ?? true);

function anyDueIn(execution: Execution, wanted: Wanted, block: Block): boolean {
  for (let number = block.first; number < block.first + block.size; number++) {
    if (isWanted(execution, wanted, block, number)) return true;
  }
  return false;
}

/** Whether the target has a case that is due and that `wants` takes. */
export const anyDue = (execution: Execution, target: Variant, wants?: DueCases["wants"]): boolean =>
  execution.matrix.blocksOf(target.name).some((block) => anyDueIn(execution, { target, wants }, block));

export function countDue(execution: Execution, target: Variant, wants: DueCases["wants"]): number {
  let count = 0;
  for (const block of execution.matrix.blocksOf(target.name)) {
    for (let number = block.first; number < block.first + block.size; number++)
      if (isWanted(execution, { target, wants }, block, number)) count += 1;
  }
  return count;
}

/** Walks one target's datasets, no further ahead than a few cases, and drives each case that is due. */
export async function forEachDueCase(execution: Execution, due: DueCases): Promise<void> {
  const { target, samplesOf, queue, drive } = due;
  const { matrix, recorder, halted, context } = execution;
  const window = new Window(() => casesAtOnce(execution.cap));
  const fail = (error: unknown): void => execution.fail(error);
  const isOver = (): boolean => halted.aborted || queue?.target.stopped !== undefined;

  async function takeOn(block: Block, number: number, sample: Sample): Promise<Started> {
    const { caseIndex } = execution.run;
    const isNew = caseStatusOf(caseIndex, number) === "pending";
    const record = isNew ? undefined : await context.stream.recordAt(revisionOf(caseIndex, number), number);
    const earlier = record && progressIn(record);
    const done = drive(new CaseWork(execution, caseIn(block, number, sample.id), sample, earlier)).catch(fail);
    await window.add(done);
    await recorder.congestion;
    return { done };
  }

  async function start(block: Block, first: number, sample: Sample): Promise<Started> {
    const cases: Promise<unknown>[] = [];
    for (let number = first; number < first + block.perSample && !isOver(); number++) {
      if (isWanted(execution, due, block, number)) cases.push((await takeOn(block, number, sample)).done);
    }
    return { done: Promise.all(cases) };
  }

  async function walk(block: Block): Promise<void> {
    const end = block.first + block.size;
    let first = block.first;
    if (isOver() || !anyDueIn(execution, due, block)) return;
    for await (const sample of selectSamples(samplesOf(block.eval.name), context.plan.filter)) {
      await start(block, first, sample);
      first += block.perSample;
      // Once the last row has been read, what happens to the file no longer matters.
      if (first === end || isOver()) return;
    }
  }

  try {
    // With no queue nothing is called, and what has been paid for is scored in any case.
    if (queue && execution.lockstep) await execution.lockstep.walk({ target: target.name, samplesOf, isOver, start });
    else for (const block of matrix.blocksOf(target.name)) await walk(block);
  } catch (error) {
    // A dataset that changes under the run is no reason to give up the calls in flight, which are paid for.
    if (error instanceof TenureError && error.kind === "input") execution.stopTarget(target.name, error.message);
    else fail(error);
  }
  await window.drain();
}
