import { describeNeeds } from "@tenure/claims";
import { Strings } from "@tenure/contracts";
import * as t from "io-ts";
import { type AsOf, answerOf, nullable, type Period } from "./as-of.ts";
import { strandingsOf } from "./hindsight.ts";
import type { FleetHistory, Lifetime, Wait } from "./history.ts";
import { IslandSpans, spansOf } from "./spans.ts";
import { TroubleKind, userOf } from "./trouble.ts";

/** Times are milliseconds since 1970, and may lie before the period. `to` is null for what has not ended. */
const interval = { from: t.number, to: nullable(t.number) };

export const ClaimBar = t.type({
  id: t.string,
  island: t.string,
  units: Strings,
  user: t.string,
  task: nullable(t.string),
  /** Its task's. */
  name: t.string,
  command: Strings,
  ...interval,
  /** When it was committed, as `status` gives it. `from` is earlier only if the period shows its reservation. */
  since: t.number,
  trouble: nullable(TroubleKind),
});
export type ClaimBar = t.TypeOf<typeof ClaimBar>;

export const WaitBar = t.type({
  task: t.string,
  name: t.string,
  user: t.string,
  priority: t.number,
  needs: t.string,
  ...interval,
});
export type WaitBar = t.TypeOf<typeof WaitBar>;

const fields = {
  from: t.number,
  to: t.number,
  islands: t.readonlyArray(IslandSpans),
  claims: t.readonlyArray(ClaimBar),
  waits: t.readonlyArray(WaitBar),
};

export const Timeline = answerOf(fields);
export type Timeline = t.TypeOf<typeof Timeline>;

const claimBar = (lifetime: Lifetime, asOf: AsOf): ClaimBar => ({
  id: lifetime.claim.claim,
  island: lifetime.island,
  units: lifetime.claim.units,
  user: userOf(lifetime),
  task: lifetime.claim.task ?? null,
  name: lifetime.task?.spec.name ?? "",
  command: lifetime.claim.command ?? [],
  from: lifetime.from,
  since: lifetime.claim.since,
  to: lifetime.end?.recordedAt ?? null,
  trouble: strandingsOf(lifetime, asOf).at(-1)?.kind ?? null,
});

const waitBar = ({ task, waiter, to }: Wait): WaitBar => ({
  task: waiter.task,
  name: task.spec.name,
  user: task.submitter.name,
  priority: waiter.priority,
  needs: describeNeeds(waiter.needs),
  from: task.since,
  to: to ?? null,
});

/** The history may have begun before the period. */
export function timelineOf(history: FleetHistory, asOf: AsOf, period: Period): t.TypeOfProps<typeof fields> {
  const reachesPeriod = ({ to }: ClaimBar | WaitBar): boolean => to === null || to >= period.from;
  const waits = history.waits.toSorted((a, b) => a.waiter.arrival - b.waiter.arrival);
  const lifetimes = [...history.lifetimes.values()].sort((a, b) => a.claim.position - b.claim.position);
  return {
    ...period,
    islands: spansOf(history, asOf, period),
    claims: lifetimes.map((lifetime) => claimBar(lifetime, asOf)).filter(reachesPeriod),
    waits: waits.map(waitBar).filter(reachesPeriod),
  };
}
