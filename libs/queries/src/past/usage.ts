import { chargesOf, iso, sharesOf, Tally, taskIn, type Usage } from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { FleetQuery } from "./fleet-query.ts";
import { type HistoryQuery, withKeptHistory } from "./kept-history.ts";
import { ledgerOf, settledUntil } from "./ledger.ts";
import { DAY_MS, type PeriodQuery, type Replay, replayFrom, replayPeriod } from "./periods.ts";

export const USAGE_MS = 30 * DAY_MS;

/** The ledger begins at a midnight, so for a shorter period it could fold more than it saves. */
const SHORTEST_FROM_LEDGER_MS = DAY_MS / 2;

export interface UsageQuery extends PeriodQuery {
  /** Gives only so many rows of tasks. */
  readonly limit?: number | undefined;
}

export const historyAfterLedger = (start: number): HistoryQuery => ({ slot: "usage", start, withEarmarks: false });

/** Unit-hours by user, task and island. */
export async function usage(context: ReadContext, { since, at, limit }: UsageQuery = {}): Promise<Usage> {
  const fleetQuery = await FleetQuery.open(context, at, { withGpus: false });
  const asked = since ?? { time: fleetQuery.logged.now - USAGE_MS };
  const settled = { from: "time" in asked ? asked.time : Infinity, to: await settledUntil(context, fleetQuery) };
  const ledger = settled.to - settled.from >= SHORTEST_FROM_LEDGER_MS ? await ledgerOf(context, settled) : undefined;
  const nameOf = (task: string): string => taskIn(fleetQuery.view, task)?.spec.name ?? "";
  const before = new Tally(ledger?.charges ?? []);
  const answer = ({ history, periodTo }: Replay): Usage =>
    fleetQuery.answer((asOf) => {
      const rest = periodTo(asOf);
      const firstIslandAt = since ? 0 : (ledger?.firstIslandAt ?? history.firstIslandAt);
      const from = ledger ? Math.max(settled.from, firstIslandAt ?? rest.to) : rest.from;
      const rows = new Tally(chargesOf(history, asOf, rest), before).rows(nameOf, limit);
      return { from: iso(from), to: iso(rest.to), ...rows, shares: sharesOf(history, asOf.now) };
    });
  if (!ledger) return answer(await replayPeriod(fleetQuery, since, { defaultMs: USAGE_MS, withEarmarks: false }));
  return withKeptHistory(context.log, fleetQuery, historyAfterLedger(settled.to), (history) =>
    answer(replayFrom(history, settled.to, { time: settled.to })),
  );
}
