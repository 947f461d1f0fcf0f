import { TenureError } from "@tenure/contracts";
import type { StudyEval } from "@tenure/evals/calls";
import { type CaseData, outcomeOfFailure } from "@tenure/evals/cases";
import type { StudySource } from "@tenure/evals/plan";
import type { Sample } from "@tenure/evals/suite";
import type { Runtime } from "@tenure/runner";
import { openStudy, type Study, type StudyResult } from "@tenure/targets";
import * as E from "fp-ts/lib/Either.js";
import type { CallQueue, Dispatched } from "../cases/dispatcher.ts";
import { anyDue, type CaseWork, forEachDueCase } from "../cases/due-cases.ts";
import { allOf } from "../cases/window.ts";
import type { Execution, RunOptions } from "../execution.ts";
import { type EarlierRun, readTranscripts } from "./earlier-run.ts";
import { rightOf, type Source } from "./source.ts";

export function* samplesOfStudy(evals: readonly StudyEval[], name: string): Generator<Sample> {
  const samples = evals.find((each) => each.name === name)?.samples ?? [];
  for (const [index, { id, tags }] of samples.entries()) yield { id, index, tags, fields: {} };
}

const listingsOf = (evals: readonly StudyEval[], target: string): StudyEval["targets"] =>
  evals.flatMap((each) => each.targets).filter(({ name }) => name === target);

export const whyUnavailable = (evals: readonly StudyEval[], target: string): string | undefined =>
  listingsOf(evals, target).some(({ available }) => available) ? undefined : "the study lists it as unavailable";

export type StudyCommand = Pick<StudySource, "command" | "folder">;

export const startStudy = (
  { env }: Pick<Runtime, "env">,
  { command, folder }: StudyCommand,
  { timeoutMs, signal, onNotice }: RunOptions,
): Promise<Study> =>
  rightOf(openStudy({ command, folder, env, timeoutMs, signal, onLog: (line) => onNotice?.(`study: ${line}`) }));

function caseDataOf(call: Dispatched<StudyResult>): CaseData | undefined {
  const { attempts } = call;
  if (call.kind === "stopped") return undefined;
  return { attempts, ...(call.kind === "answered" ? call.value : outcomeOfFailure(call.failure)) };
}

/** Gives a transcript to score, or else the case's outcome, or nothing if the queue closed first. */
async function execute(study: Study, queue: CallQueue, work: CaseWork): Promise<CaseData | undefined> {
  const call = await work.call(queue, (signal) => study.execute(work.planned, signal)());
  if (call.kind === "stopped") return undefined;
  const { attempts } = call;
  if (call.kind === "failed") return { attempts, ...outcomeOfFailure(call.failure) };
  const { skipped, ...response } = call.value;
  return skipped ? { attempts, outcome: "skipped" } : { attempts, ...response };
}

async function score(study: Study, queue: CallQueue, work: CaseWork, found: CaseData): Promise<CaseData | undefined> {
  const { attempts, reply, transcript = {} } = found;
  // The reply was paid for once, so it is kept out of what the budget sees of this call.
  const scored = await work.call(queue, async (signal) =>
    E.map((result: StudyResult) => ({ ...result, reply: undefined }))(
      await study.score(work.planned, transcript, signal)(),
    ),
  );
  if (scored.kind === "stopped") return undefined;
  const verdict =
    scored.kind === "answered" ? scored.value : ({ outcome: "errored", error: scored.failure.message } as const);
  return { ...verdict, attempts, reply, ...(verdict.outcome === "errored" && { transcript }) };
}

interface Hosted {
  readonly study: Study;
  readonly source: StudySource;
  readonly earlierRun: EarlierRun | undefined;
}

async function drive({ study, earlierRun }: Hosted, queue: CallQueue, work: CaseWork): Promise<CaseData | undefined> {
  const { planned, earlier } = work;
  const { targets = [] } = study.evals.find(({ name }) => name === planned.eval) ?? {};
  const isUnavailable = targets.some(({ name, available }) => name === planned.target && !available);
  if (isUnavailable && !earlierRun) return { attempts: 0, outcome: "skipped" };
  if (!study.scoresApart) return caseDataOf(await work.call(queue, (signal) => study.run(planned, signal)()));
  if (earlier) return score(study, queue, work, earlier);

  const found = await (earlierRun ? earlierRun.find(planned) : execute(study, queue, work));
  if (found === undefined || found.outcome !== undefined) return found;
  // The study's scorers may call a judge, so the response is recorded first.
  await work.record(found);
  return score(study, queue, work, found);
}

async function runTarget(execution: Execution, hosted: Hosted, target: string): Promise<void> {
  const { study, source, earlierRun } = hosted;
  const absence = earlierRun ? earlierRun.whySkipped(target) : whyUnavailable(study.evals, target);
  if (absence !== undefined)
    return anyDue(execution, { name: target }) ? execution.stopTarget(target, absence, true) : undefined;
  const provider = listingsOf(study.evals, target)[0]?.provider;
  const { signal, session } = execution.context;
  const queue = execution.dispatcher.openQueue(provider, signal, { timeoutMs: session.pacing.timeoutMs });
  if (!earlierRun) execution.requireCosts(queue, "the study reported no cost. Start the run without the cap");
  await forEachDueCase(execution, {
    target: { name: target },
    queue,
    samplesOf: (name) => samplesOfStudy(source.evals, name),
    async drive(work) {
      const found = await drive(hosted, queue, work);
      if (found) await work.record(found);
    },
  });
  const { stopped } = queue.target;
  if (stopped !== undefined && anyDue(execution, { name: target })) execution.stopTarget(target, stopped);
}

/** The cases are those that the run pinned. Which targets are available is for the running study to say. */
export const hostStudy = (study: Study, source: StudySource, earlierRun?: EarlierRun): Source => ({
  run: (execution) =>
    allOf(execution.matrix.targets.map((target) => runTarget(execution, { study, source, earlierRun }, target))),
  close: () => study.close(),
});

/** Starts the study of a resume or a rescore. */
export async function reopenStudy(runtime: Runtime, source: StudySource, options: RunOptions): Promise<Source> {
  const earlierRun = source.rescores === undefined ? undefined : await readTranscripts(runtime, source.rescores);
  const study = await startStudy(runtime, source, options);
  if (earlierRun === undefined || study.scoresApart) return hostStudy(study, source, earlierRun);
  await study.close();
  throw new TenureError("input", "This study cannot rescore: it must advertise `execute` and `score`.");
}
