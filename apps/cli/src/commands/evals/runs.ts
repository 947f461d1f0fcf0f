import { formatDuration, shortId } from "@tenure/contracts";
import { passRateOf } from "@tenure/evals/results";
import { doneOf } from "@tenure/evals/runs";
import { listRuns, type RunListing } from "@tenure/queries";
import { dollars, grouped, percent, shownStatus, unrankedOf } from "@tenure/reports";
import type { QueryFlags } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { print, printJson, say } from "../../shell/output.ts";
import { momentOf, withReader } from "../../shell/session.ts";
import { type Cell, type Column, table } from "../../shell/table.ts";

const RUNS_SHOWN = 20;

function statusCell(listing: RunListing): Cell {
  const status = shownStatus(listing);
  const text = listing.observed?.ownerGone ? `${status} (interrupted)` : status;
  return { text, style: ({ running: "cyan", complete: "green", incomplete: "yellow" } as const)[status] };
}

function passRateCell(listing: RunListing): Cell {
  const { totals } = listing;
  const rate = percent(passRateOf(totals));
  const text = totals.errored > 0 ? `${rate} (${grouped(totals.errored)} errored)` : rate;
  return unrankedOf(totals, listing) ? { text, style: "yellow" } : text;
}

const COLUMNS: readonly Column<RunListing>[] = [
  { title: "Run", cell: ({ run }) => shortId(run) },
  {
    title: "Suite",
    widest: 40,
    cell: ({ suite, rescores }) => (rescores ? `${suite} (rescores ${shortId(rescores)})` : suite),
  },
  { title: "Status", cell: statusCell },
  {
    title: "Done",
    alignRight: true,
    cell: ({ totals }) => `${grouped(doneOf(totals))}/${grouped(totals.cases)}`,
  },
  {
    title: "Pass rate",
    alignRight: true,
    cell: passRateCell,
  },
  { title: "Spent", alignRight: true, cell: ({ spentUsd }) => (spentUsd > 0 ? dollars(spentUsd) : "–") },
  {
    title: "Started",
    cell: ({ startedAt }) => `${formatDuration(Math.max(1000, Date.now() - Date.parse(startedAt)))} ago`,
  },
  { title: "User", cell: ({ user }) => user },
  { title: "Targets", widest: 50, cell: ({ targets }) => targets.join(", ") },
];

export const showRuns: Handler<QueryFlags & { readonly limit?: number }> = (_, flags) =>
  withReader(flags, async (reader) => {
    if (flags.json) return printJson(await listRuns(reader, momentOf(flags), flags.limit));
    const { limit = RUNS_SHOWN } = flags;
    const runs = await listRuns(reader, momentOf(flags), limit + 1);
    if (runs.length === 0) return print("No runs yet. Start one with `tenure eval SUITE`.");
    await print(table(COLUMNS, runs.slice(0, limit)));
    if (runs.length > limit) say("there are earlier runs: raise --limit to see them");
  });
