import { isAcceptedBy, type Moment, type Recorded, streamProjection } from "@tenure/contracts";
import { Matrix } from "@tenure/evals/plan";
import type { CaseRow, Summary } from "@tenure/evals/results";
import {
  type CaseRecord,
  completedBy,
  type RunEvent,
  revisionOf,
  rowOf,
  runAggregate,
  type SettledCase,
  summaryOfRun,
} from "@tenure/evals/runs";
import { runProjection } from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { type FoundRun, findRun } from "./find.ts";
import { RunReader } from "./stream.ts";

/** The accepted events, as far as `stream` has been read, with parts joined. */
export async function* eventsOf({ log }: ReadContext, { id, view }: RunReader): AsyncGenerator<Recorded<RunEvent>> {
  const { mark, position } = view;
  const replay = log.replay(streamProjection(runAggregate, id));
  view.assertIntact();
  for await (const check of replay.advance({ position })) {
    if (!isAcceptedBy(runAggregate, check)) continue;
    for (const event of check.events) {
      const whole = completedBy(check.before, event);
      if (whole) yield { ...event, ...whole };
    }
  }
  replay.assertIntact(mark);
}

/** The latest record of each case, a few at a time, in the order in which they were written. */
export async function* latestRecords(context: ReadContext, stream: RunReader): AsyncGenerator<readonly CaseRecord[]> {
  const { caseIndex } = stream.run;
  for await (const { type, data, revision } of eventsOf(context, stream)) {
    if (type !== "CasesSettled" && type !== "ResponsesRecorded") continue;
    yield data.cases.filter((record) => revisionOf(caseIndex, record.case) === revision);
  }
}

export const isSettled = (record: CaseRecord): record is SettledCase => record.outcome !== undefined;

/** In characters. The rows of a smaller run come in the plan's order, and those of a larger one in sorted stretches. */
const SORTED_LENGTH = 16 * 2 ** 20;

/** Every settled case once, with its latest outcome, in bounded memory. */
export async function* rowsOf(context: ReadContext, { stream, plan, erased }: FoundRun): AsyncGenerator<CaseRow> {
  const matrix = new Matrix(plan.evals);
  const held: SettledCase[] = [];
  let length = 0;
  function* release(): Generator<CaseRow> {
    length = 0;
    for (const record of held.splice(0).sort((a, b) => a.case - b.case)) yield rowOf(matrix, record, erased);
  }
  for await (const records of latestRecords(context, stream)) {
    held.push(...records.filter(isSettled));
    length += JSON.stringify(records).length;
    if (length > SORTED_LENGTH) yield* release();
  }
  yield* release();
}

/** Tallies the run anew from its signed records, and throws if they are no longer those of its snapshot. */
export async function summarise({ log }: ReadContext, found: FoundRun): Promise<Summary> {
  const { id, view } = found.stream;
  const { mark, position } = view;
  const replay = log.replay(runProjection(id));
  await replay.catchUp({ position });
  replay.assertIntact(mark);
  return summaryFrom({ ...found, stream: new RunReader(id, replay) });
}

/** From the run's snapshot, whatever its size. */
export function summaryFrom({ stream, task, status, observed, erased }: FoundRun): Summary {
  return {
    ...summaryOfRun(stream.results.tally, stream.id, stream.run),
    status,
    startedAt: new Date(task.submittedAt).toISOString(),
    ...(observed && { observed }),
    ...(erased && { erased }),
  };
}

/** What `report --format json` prints. */
export const summaryOf = async (context: ReadContext, run: string, at?: Moment): Promise<Summary> =>
  summarise(context, await findRun(context, run, at));

/** What `report --format jsonl` prints. */
export async function* caseRows(context: ReadContext, run: string, at?: Moment): AsyncGenerator<CaseRow> {
  yield* rowsOf(context, await findRun(context, run, at));
}
