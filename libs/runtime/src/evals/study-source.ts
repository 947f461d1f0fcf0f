import type { StudyEval } from "@tenure/evals/calls";
import type { StudySource } from "@tenure/evals/plan";
import type { Sample } from "@tenure/evals/suite";
import { openStudy, type Study, type StudyResult } from "@tenure/targets";
import * as E from "fp-ts/lib/Either.js";
import type { Runtime } from "../open/index.ts";
import type { Channel, Dispatched } from "./dispatcher.ts";
import type { Execution, RunOptions } from "./execution.ts";
import { anyDue, type CaseWork, type Findings, feed, outcomeOfFailure } from "./feed.ts";
import { rightOf, type Source, skipOrStop } from "./source.ts";
import { allOf } from "./window.ts";

export function* samplesOfStudy(evals: readonly StudyEval[], name: string): Generator<Sample> {
  const samples = evals.find((each) => each.name === name)?.samples ?? [];
  for (const [index, { id, tags }] of samples.entries()) yield { id, index, tags, fields: {} };
}

const listingsOf = (evals: readonly StudyEval[], target: string): StudyEval["targets"] =>
  evals.flatMap((each) => each.targets).filter(({ name }) => name === target);

export const whyUnavailable = (evals: readonly StudyEval[], target: string): string | undefined =>
  listingsOf(evals, target).some(({ available }) => available) ? undefined : "the study lists it as unavailable";

export const startStudy = (
  { env }: Pick<Runtime, "env">,
  { command, folder }: Pick<StudySource, "command" | "folder">,
  { timeoutMs, signal, onNotice }: RunOptions,
): Promise<Study> =>
  rightOf(openStudy({ command, folder, env, timeoutMs, signal, onLog: (line) => onNotice?.(`study: ${line}`) }));

function findingsOf(call: Dispatched<StudyResult>): Findings | undefined {
  const { attempts } = call;
  if (call.kind === "stopped") return undefined;
  return { attempts, ...(call.kind === "answered" ? call.value : outcomeOfFailure(call.failure)) };
}

/** Records the response before the study scores it, since its scorers may call a judge. */
async function executeThenScore(study: Study, channel: Channel, work: CaseWork): Promise<Findings | undefined> {
  let found = work.earlier;
  if (found === undefined) {
    const call = await work.call(channel, (signal) => study.execute(work.planned, signal)());
    if (call.kind !== "answered") return findingsOf(call);
    const { skipped, ...response } = call.value;
    found = { attempts: call.attempts, ...response };
    if (skipped) return { attempts: call.attempts, outcome: "skipped" };
    await work.record(found);
  }
  const { attempts, reply, transcript = {} } = found;
  // The reply was paid for once, so it is kept out of what the budget sees of this call.
  const scored = await work.call(channel, async (signal) =>
    E.map((result: StudyResult) => ({ ...result, reply: undefined }))(
      await study.score(work.planned, transcript, signal)(),
    ),
  );
  if (scored.kind === "stopped") return undefined;
  const verdict =
    scored.kind === "answered" ? scored.value : ({ outcome: "errored", error: scored.failure.message } as const);
  return { ...verdict, attempts, reply, ...(verdict.outcome === "errored" && { transcript }) };
}

async function runTarget(execution: Execution, study: Study, source: StudySource, target: string): Promise<void> {
  const absence = whyUnavailable(study.evals, target);
  if (absence !== undefined) return anyDue(execution, target) ? skipOrStop(execution, target, absence) : undefined;
  const channel = execution.dispatcher.openChannel(
    listingsOf(study.evals, target)[0]?.provider,
    execution.setting.signal,
  );

  async function examine(work: CaseWork): Promise<void> {
    const { targets = [] } = study.evals.find(({ name }) => name === work.planned.eval) ?? {};
    if (targets.some(({ name, available }) => name === target && !available))
      return work.record({ attempts: 0, outcome: "skipped" });
    const found = study.scoresApart
      ? await executeThenScore(study, channel, work)
      : findingsOf(await work.call(channel, (signal) => study.run(work.planned, signal)()));
    if (found) await work.record(found);
  }

  await feed(execution, { target, channel, examine, samplesOf: (name) => samplesOfStudy(source.evals, name) });
  if (channel.lane.stopped !== undefined) execution.stopTarget(target, channel.lane.stopped);
}

/** The cases are those that the run pinned. Which targets are available is for the running study to say. */
export const hostStudy = (study: Study, source: StudySource): Source => ({
  run: (execution) => allOf(execution.matrix.targets.map((target) => runTarget(execution, study, source, target))),
  close: () => study.close(),
});
