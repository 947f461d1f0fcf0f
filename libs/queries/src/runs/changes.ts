import { Count, type Moment, plural, TenureError } from "@tenure/contracts";
import { type ChangedSample, type ChangeQuery, changedSamples } from "@tenure/evals/scoresheet";
import { Fields } from "@tenure/evals/suite";
import * as t from "io-ts";
import type { ReadContext } from "../context.ts";
import { pairRuns } from "./comparing.ts";
import { NumberedRow, rowReader } from "./pages.ts";

/** The pass rate and the mean score are over the sample's trials. `row` is the trial that shows the change best. */
const Shown = t.type({ rate: t.number, score: t.number, row: NumberedRow });

export const ChangePage = t.type({
  /** How many samples moved each way, in pass rate or else in score. */
  worse: Count,
  better: Count,
  samples: t.readonlyArray(
    t.type({ eval: t.string, sample: t.string, params: Fields, baseline: Shown, candidate: Shown }),
  ),
});
export type ChangePage = t.TypeOf<typeof ChangePage>;

interface PageQuery extends ChangeQuery {
  readonly baseline: string;
  readonly candidate: string;
  /** Which of the comparisons of those two, from 0. */
  readonly pair: number;
}

/** Some samples that got worse or better, each with both sides' cases. */
export async function changePage(context: ReadContext, query: PageQuery, at?: Moment): Promise<ChangePage> {
  const pairings = await pairRuns(context, query.baseline, query.candidate, at);
  const pairing = pairings[query.pair];
  if (!pairing)
    throw new TenureError(
      "input",
      `There is no pair ${query.pair}. These make ${plural(pairings.length, "pair")}, numbered from 0.`,
    );
  const { samples, ...counts } = changedSamples(pairing, query);
  const [before, after] = [rowReader(pairing[0].found), rowReader(pairing[1].found)];
  // A scored case is never replaced, so it has a row.
  const shown = async (
    rowAt: typeof before,
    { case: number, ...marks }: ChangedSample["baseline"],
  ): Promise<t.TypeOf<typeof Shown>> => ({
    ...marks,
    row: (await rowAt(number)) as NumberedRow,
  });
  const page: ChangePage["samples"][number][] = [];
  for (const each of samples) {
    page.push({ ...each, baseline: await shown(before, each.baseline), candidate: await shown(after, each.candidate) });
  }
  return { ...counts, samples: page };
}
