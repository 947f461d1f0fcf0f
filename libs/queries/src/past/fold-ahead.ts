import type { ReadContext } from "../context.ts";
import { FleetQuery } from "./fleet-query.ts";
import { withKeptHistory } from "./kept-history.ts";
import { ledgerOf, settledUntil } from "./ledger.ts";
import { historyOfWindow } from "./timeline.ts";
import { historyAfterLedger, USAGE_MS } from "./usage.ts";

/** The console of a large fleet opens on this window. */
const WINDOW_MS = 3_600_000;

/**
 * Folds what `usage` and the last hour's `timeline` rest on, so that whoever asks next waits only for the news. The
 * ledger lasts, and the recent histories are kept only by this process.
 */
export async function foldAhead(context: ReadContext, { withRecent = true } = {}): Promise<void> {
  const fleetQuery = await FleetQuery.open(context, undefined, { withGpus: false });
  const [{ now }, settled] = [fleetQuery.logged, await settledUntil(context, fleetQuery)];
  await ledgerOf(context, { from: now - USAGE_MS, to: settled });
  if (!withRecent) return;
  for (const query of [historyAfterLedger(settled), historyOfWindow(context.clock.now() - WINDOW_MS, now)]) {
    if (query) await withKeptHistory(context.log, fleetQuery, query, () => {});
  }
}
