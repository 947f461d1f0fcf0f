import { isDeepStrictEqual } from "node:util";
import { shortId } from "@tenure/contracts";
import type { Call } from "@tenure/evals/calls";
import { type Block, Matrix, type PlannedCase } from "@tenure/evals/plan";
import { revisionOf, standingOf } from "@tenure/evals/runs";
import type { Context } from "../core/index.ts";
import { latestRecords, RunStream } from "../runs/index.ts";
import type { Findings } from "./feed.ts";

/** The responses of an earlier run, for a rescore. */
export interface Recording {
  whySkipped(target: string): string | undefined;
  /** The response to this very prompt, or else the case's outcome. */
  find(planned: PlannedCase, call: Call): Promise<Findings>;
}

const unanswered = (error: string): Findings => ({ attempts: 0, outcome: "errored", error });

/** Cases are matched by their samples' ids, so the new dataset may have other expected values, or another order. */
export async function readRecording(context: Context, id: string, planned: Matrix): Promise<Recording> {
  const stream = await RunStream.open(context, id);
  const { ledger, notes, plan } = stream.run;
  const matrix = new Matrix(plan?.evals ?? []);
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
    whySkipped: (target) => (notes.get(target)?.skipped ? `run ${shortId(id)} skipped it` : undefined),
    async find(planned, call) {
      const number = numberOf(planned);
      const isRecorded = number !== undefined && standingOf(ledger, number) !== "pending";
      const record = isRecorded ? await stream.recordAt(revisionOf(ledger, number), number) : undefined;
      if (record === undefined) return unanswered(`Run ${shortId(id)} has no response for this case.`);
      const { attempts, claim, reply, outcome, error, prompt } = record;
      if (prompt && !isDeepStrictEqual(prompt, JSON.parse(JSON.stringify(call.messages)))) {
        return unanswered(`The sample has changed: run ${shortId(id)} answered another prompt under this id.`);
      }
      return reply ? { attempts, claim, reply } : { attempts, claim, outcome, error };
    },
  };
}
