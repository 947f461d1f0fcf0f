import { isDeepStrictEqual } from "node:util";
import type { Context } from "@tenure/commands";
import { shortId } from "@tenure/contracts";
import type { Call } from "@tenure/evals/calls";
import type { CaseData } from "@tenure/evals/cases";
import { type Block, Matrix, type PlannedCase } from "@tenure/evals/plan";
import { type CaseRecord, caseStatusOf, revisionOf } from "@tenure/evals/runs";
import { eventsOf, latestRecords } from "@tenure/queries";
import { RunStream } from "../record/run-stream.ts";

/** The responses of an earlier run, for a rescore. */
export interface EarlierRun {
  whySkipped(target: string): string | undefined;
  /** The response to this very prompt, or else the case's outcome. A study keeps its prompts to itself. */
  find(planned: PlannedCase, call?: Call): Promise<CaseData>;
}

const unanswered = (error: string): CaseData => ({ attempts: 0, outcome: "errored", error });

const noResponseIn = (id: string): CaseData => unanswered(`Run ${shortId(id)} has no response for this case.`);

const whySkippedIn = ({ id, run }: RunStream, target: string): string | undefined =>
  run.notes.get(target)?.skipped ? `run ${shortId(id)} skipped it` : undefined;

async function latestRecord(stream: RunStream, number: number | undefined): Promise<CaseRecord | undefined> {
  const { caseIndex } = stream.run;
  if (number === undefined || caseStatusOf(caseIndex, number) === "pending") return undefined;
  return stream.recordAt(revisionOf(caseIndex, number), number);
}

/** Cases are matched by their samples' ids, so the new dataset may have other expected values, or another order. */
export async function readEarlierRun(context: Context, id: string, planned: Matrix): Promise<EarlierRun> {
  const stream = await RunStream.open(context, id);
  const matrix = new Matrix(stream.run.plan?.evals ?? []);
  const places = new Map(matrix.blocks.map((block) => [block.eval.name, new Map<string, number>()]));
  for await (const records of latestRecords(context, stream)) {
    for (const record of records) {
      const { eval: own, first, perSample } = matrix.blockAt(record.case);
      places.get(own.name)?.set(record.sample, Math.floor((record.case - first) / perSample));
    }
  }
  const nameOf = (block: Block): string => JSON.stringify([block.eval.name, block.target]);
  const blocks = new Map(matrix.blocks.map((block) => [nameOf(block), block]));

  /** Both runs have the same axes and trials, so a sample's cases lie in the same order. */
  function numberOf({ number, sample }: PlannedCase): number | undefined {
    const block = planned.blockAt(number);
    const old = blocks.get(nameOf(block));
    const place = places.get(block.eval.name)?.get(sample);
    return old && place !== undefined
      ? old.first + place * old.perSample + ((number - block.first) % block.perSample)
      : undefined;
  }

  return {
    whySkipped: (target) => whySkippedIn(stream, target),
    async find(planned, call) {
      const record = await latestRecord(stream, numberOf(planned));
      if (record === undefined) return noResponseIn(id);
      const { attempts, claim, reply, outcome, error, prompt } = record;
      if (prompt && call && !isDeepStrictEqual(prompt, JSON.parse(JSON.stringify(call.messages)))) {
        return unanswered(`The sample has changed: run ${shortId(id)} answered another prompt under this id.`);
      }
      if (!reply && !outcome) return noResponseIn(id);
      // Without their requests, since a reuse must name the run that made the call.
      const turns = record.turns?.map(({ reply, answers }) => ({ reply, answers }));
      return { attempts, claim, turns, ...(reply ? { reply } : { outcome, error }) };
    },
  };
}

/** A study's rescore has the old run's very cases. A transcript is recorded with the response, and not again with its scores. */
export async function readTranscripts(context: Context, id: string): Promise<EarlierRun> {
  const stream = await RunStream.open(context, id);
  const revisions = new Map<number, number>();
  for await (const { type, data, revision } of eventsOf(context, stream)) {
    if (type === "ResponsesRecorded") for (const record of data.cases) revisions.set(record.case, revision);
  }
  return {
    whySkipped: (target) => whySkippedIn(stream, target),
    async find({ number }) {
      const revision = revisions.get(number);
      const record = await (revision === undefined ? latestRecord(stream, number) : stream.recordAt(revision, number));
      if (record === undefined) return noResponseIn(id);
      const { attempts, reply, transcript, outcome, error } = record;
      if (transcript) return { attempts, reply, transcript };
      if (!reply || outcome === "skipped") return { attempts, outcome, error };
      return unanswered(
        `Run ${shortId(id)} has no transcript, since its study did not offer \`execute\` and \`score\`.`,
      );
    },
  };
}
