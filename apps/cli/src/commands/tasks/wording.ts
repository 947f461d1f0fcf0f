import { printable, shortId } from "@tenure/contracts";
import { describeCounts, type NextMove, type TaskRow } from "@tenure/projections";

/** A sweep can be Done though some of its items are not. */
const shortfall = ({ status, counts = {} }: TaskRow): string | undefined =>
  status === "Done" && Object.keys(counts).length > 1 ? describeCounts(counts) : undefined;

/** One sentence on how a task stands. */
export function standing(row: TaskRow): string {
  const { task, name, status, step } = row;
  const where = step === null ? "" : ` ${status === "Submitted" ? "before" : "at"} step ${step}`;
  const reason = row.reason ?? shortfall(row);
  const why = reason === undefined ? "" : `: ${reason.replace(/\.$/, "")}`;
  return printable(`Task ${shortId(task)} (${name}) is ${status}${where}${why}.`);
}

export function linesOfMove(next: NextMove | undefined): string[] {
  if (!next) return [];
  const width = Math.max(...next.choices.map(({ command }) => command.length));
  return [next.advice, ...next.choices.map(({ command, when }) => `  ${command.padEnd(width)}   ${when}`)];
}
