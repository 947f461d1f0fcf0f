import { plural, shortId } from "@tenure/contracts";
import { formatHours, type Hours, latestOf, type Usage } from "@tenure/projections";
import { usage } from "@tenure/queries";
import { csvRow } from "@tenure/reports/csv";
import type { QueryFlags } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { print, printJson, write } from "../../shell/output.ts";
import { momentOf, withReader } from "../../shell/session.ts";
import { type Column, table } from "../../shell/table.ts";
import { shareTable } from "../fleet/shares.ts";
import { briefTime, paragraphs, type SinceFlag, sinceOf } from "./wording.ts";

const GROUPINGS = {
  user: { rows: "users", keys: ["user"] },
  island: { rows: "islands", keys: ["island", "kind"] },
  task: { rows: "tasks", keys: ["task", "user", "name"] },
} as const;
type Grouping = keyof typeof GROUPINGS;

const FIGURES = { hours: "HOURS", busyHours: "BUSY", idleHours: "IDLE", strandedHours: "STRANDED" } as const;
const FIGURE_KEYS = Object.keys(FIGURES) as (keyof typeof FIGURES)[];

const ROWS_IN_OVERVIEW = 10;

type Totals = Omit<Usage, "position">;
type Row = Hours & Partial<Record<(typeof GROUPINGS)[Grouping]["keys"][number], string>>;

function csvOf(totals: Totals, by: Grouping): string {
  const keys = [...GROUPINGS[by].keys, "claims", ...FIGURE_KEYS] as const;
  const rows: readonly Row[] = totals[GROUPINGS[by].rows];
  return [keys, ...rows.map((row) => keys.map((key) => row[key]))].map(csvRow).join("");
}

function tableOf(totals: Totals, by: Grouping, most: number): string {
  const rows: readonly Row[] = totals[GROUPINGS[by].rows];
  const columns: Column<Row>[] = [
    ...GROUPINGS[by].keys.map((key) => ({
      title: key.toUpperCase(),
      cell: (row: Row) => (key === "task" ? shortId(row.task || "none") : (row[key] ?? "")),
      widest: 40,
    })),
    { title: "CLAIMS", cell: ({ claims }) => String(claims), alignRight: true },
    ...FIGURE_KEYS.map((key) => ({ title: FIGURES[key], cell: (row: Row) => formatHours(row[key]), alignRight: true })),
  ];
  const count = by === "task" ? totals.taskCount : rows.length;
  const more = count > most ? `\n${plural(count - most, `more ${by}`)}: \`--by ${by}\` lists all.` : "";
  return table(columns, rows.slice(0, most)) + more;
}

interface UsageFlags extends QueryFlags, SinceFlag {
  readonly by?: Grouping;
  readonly csv?: boolean;
}

export const showUsage: Handler<UsageFlags> = (_args, flags) =>
  withReader(flags, async (reader) => {
    const listsAllTasks = flags.json || (flags.by ? flags.by === "task" : flags.csv);
    const limit = listsAllTasks ? undefined : ROWS_IN_OVERVIEW;
    const answer = await usage(reader, { since: sinceOf(flags), at: momentOf(flags), limit });
    if (flags.json) return printJson(answer);
    const totals = latestOf<Totals>(answer);
    if (flags.csv) return void (await write(csvOf(totals, flags.by ?? "task")));
    const { from, to, total } = totals;
    if (total.claims === 0) return print("No claim held units in that period.");
    const held = `${plural(total.claims, "claim")} held units for ${formatHours(total.hours)} hours in all`;
    const tables = flags.by
      ? [tableOf(totals, flags.by, Number.POSITIVE_INFINITY)]
      : (Object.keys(GROUPINGS) as Grouping[]).map((by) => tableOf(totals, by, ROWS_IN_OVERVIEW));
    const doubt =
      total.uncertainHours >= 0.005 &&
      `Of the stranded hours, up to ${formatHours(total.uncertainHours)} may have been work: the log has only bounds for when those holders were lost.`;
    return print(
      paragraphs(
        `From ${briefTime(from)} to ${briefTime(to)}, ${held}.`,
        ...tables,
        !flags.by && totals.shares.length > 1 && shareTable(totals.shares),
        doubt,
      ),
    );
  });
