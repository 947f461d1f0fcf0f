import { stripVTControlCharacters } from "node:util";
import { plural, shortId } from "@tenure/contracts";
import type { Result, Summary, TargetResult } from "@tenure/evals/results";
import {
  groupsTable,
  headline,
  metricsTable,
  resultsTable,
  shownStatus,
  type Table,
  targetsTable,
  unrankedOf,
} from "@tenure/reports";
import { paint } from "../../shell/output.ts";
import { type Cell, type Column, oneLine, table } from "../../shell/table.ts";

const GAUGE_WIDTH = 20;
const WIDEST_LABEL = 60;
const WIDEST_ERROR = 240;

/** The interval from 0 to 100%, with the pass rate marked. */
function gauge(result: Result, summary: Summary): string {
  const { passRate, interval } = result;
  if (passRate === null || interval === null || unrankedOf(result, summary)) return "";
  const cellOf = (share: number): number => Math.min(GAUGE_WIDTH - 1, Math.floor(share * GAUGE_WIDTH));
  const [low, high] = [cellOf(interval[0]), cellOf(interval[1])];
  const markAt = (cell: number): string => (cell === cellOf(passRate) ? "●" : cell >= low && cell <= high ? "━" : "·");
  return Array.from({ length: GAUGE_WIDTH }, (_, cell) => markAt(cell)).join("");
}

function styled(title: string, text: string): Cell {
  if (title === "Pass rate" || title === "Mean score") return { text, style: "bold" };
  if (title.startsWith("Threshold"))
    return { text, style: text === "met" ? "green" : text === "missed" ? "red" : "yellow" };
  return ["Caveat", "Errored", "Pending", "Cut off", "Refused"].includes(title) ? { text, style: "yellow" } : text;
}

/** The columns' rows are numbers of the table's rows. */
const columnsOf = ({ columns, rows }: Table): Column<number>[] =>
  columns.map(({ title, numeric }, column) => ({
    title,
    alignRight: numeric,
    widest: WIDEST_LABEL,
    cell: (row) => styled(title, rows[row]?.[column] ?? ""),
  }));

function resultsText(summary: Summary): string {
  const rows = [...summary.results.keys()];
  const columns = columnsOf(resultsTable(summary)).filter(({ title }) => title !== "p95 time");
  const drawn: Column<number> = {
    title: "",
    cell: (row) => ({ text: gauge(summary.results[row] as Result, summary), style: "cyan" }),
  };
  const plain = table(columns, rows);
  const hasRoom = process.stdout.isTTY && process.stdout.columns > visibleWidth(plain) + GAUGE_WIDTH + 2;
  return hasRoom
    ? table(columns.toSpliced(columns.findIndex(({ title }) => title === "95% interval") + 1, 0, drawn), rows)
    : plain;
}

const visibleWidth = (text: string): number => stripVTControlCharacters(text.split("\n", 1)[0] ?? "").length;

const troublesOf = ({ target, note, errors = [] }: TargetResult): string[] => [
  ...(note === undefined ? [] : [oneLine(`${target}: ${note}`)]),
  ...errors.map(({ message, cases }) => oneLine(`${target}, ${plural(cases, "case")}: ${message}`, WIDEST_ERROR)),
];

export function summaryText(summary: Summary): string {
  const { run, suite = "", targets, observed } = summary;
  const status = `${shownStatus(summary)}${observed?.ownerGone ? " (interrupted)" : ""}`;
  const details = [metricsTable(summary), groupsTable(summary)].filter(({ rows }) => rows.length > 0);
  return [
    `${paint("bold", oneLine(suite))}  ${paint("dim", `run ${shortId(run)}, ${status}`)}`,
    "",
    resultsText(summary),
    "",
    ...details.flatMap((each) => [table(columnsOf(each), [...each.rows.keys()]), ""]),
    table(columnsOf(targetsTable(summary)), [...targets.keys()]),
    "",
    ...targets.flatMap(troublesOf).map((line) => paint("yellow", line)),
    headline(summary),
  ].join("\n");
}
