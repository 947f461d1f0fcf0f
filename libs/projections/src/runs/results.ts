import { isAcceptedBy, type Projection, type Reducer, streamProjection } from "@tenure/contracts";
import { completedBy, newRunTally, type RunTally, runAggregate, tallyRecords } from "@tenure/evals/runs";
import { noteProvider, type Providers } from "./provider-limits.ts";
import { noteReplica, type Replicas } from "./replicas.ts";

const SNAPSHOT_EVERY_RECORDS = 8192;

/** All that is shown of a run, apart from the text of its cases. */
export interface RunResults {
  tally: RunTally;
  readonly providers: Providers;
  readonly replicas: Replicas;
}

const reducer: Reducer<RunResults> = {
  initial: () => ({
    tally: newRunTally({ evals: [] }),
    providers: new Map(),
    replicas: { byTarget: new Map(), casesByClaim: new Map() },
  }),
  take(results, append) {
    if (!isAcceptedBy(runAggregate, append)) return results;
    for (const event of append.events) {
      const whole = completedBy(append.before, event);
      if (whole?.type === "RunPlanned") results.tally = newRunTally(whole.data);
      if (whole?.type === "CasesSettled" || whole?.type === "ResponsesRecorded") {
        tallyRecords(results.tally, whole.data.cases);
      }
      noteProvider(results.providers, event);
      noteReplica(results.replicas, { ...event, ...whole });
    }
    return results;
  },
};

export const runProjection = (id: string): Projection => ({
  ...streamProjection(runAggregate, id, SNAPSHOT_EVERY_RECORDS),
  version: 3,
  isIndexed: true,
  reducer,
});
