import { printable, shortId } from "@tenure/contracts";
import { describeCounts, type NextMove, type TaskRow } from "@tenure/projections";

/** A sweep can be Done though some of its items are not. */
const shortfall = ({ status, counts = {} }: TaskRow): string =>
  status === "Done" && Object.keys(counts).length > 1 ? `\nItems: ${describeCounts(counts)}.` : "";

/** How a task stands. */
export function standing(row: TaskRow): string {
  const { task, name, status, step, reason } = row;
  const where = step === null ? "" : ` ${status === "Submitted" ? "before" : "at"} step ${step}`;
  const why = reason === null ? "" : `: ${reason.replace(/\.$/, "")}`;
  return printable(`Task ${shortId(task)} (${name}) is ${status}${where}${why}.`) + shortfall(row);
}

export function linesOfMove(next: NextMove | undefined): string[] {
  if (!next) return [];
  const width = Math.max(...next.choices.map(({ command }) => command.length));
  return [next.advice, ...next.choices.map(({ command, when }) => `  ${command.padEnd(width)}   ${when}`)];
}
