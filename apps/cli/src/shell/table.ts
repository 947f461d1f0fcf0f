import type { styleText } from "node:util";
import { printable } from "@tenure/contracts";
import { paint } from "./output.ts";

export type Cell = string | { readonly text: string; readonly style: Parameters<typeof styleText>[0] };

export interface Column<Row> {
  readonly title: string;
  cell(row: Row): Cell;
  readonly alignRight?: boolean;
  /** Longer text is cut. */
  readonly widest?: number;
}

/** Text that is safe on a terminal, and fits one line of `widest` characters. */
export function oneLine(text: string, widest = Number.POSITIVE_INFINITY): string {
  const line = printable(text.replace(/\s*[\n\t]\s*/g, " "));
  return line.length > widest ? `${line.slice(0, widest - 1)}…` : line;
}

function layOut<Row>({ title, cell, alignRight, widest }: Column<Row>, rows: readonly Row[]): string[] {
  const cells = [{ text: title, style: "dim" } as const, ...rows.map(cell)].map((each) =>
    typeof each === "string"
      ? { text: oneLine(each, widest), style: undefined }
      : { ...each, text: oneLine(each.text, widest) },
  );
  const width = cells.reduce((most, { text }) => Math.max(most, text.length), 0);
  return cells.map(({ text, style }) => {
    const [painted, padding] = [style ? paint(style, text) : text, " ".repeat(width - text.length)];
    return alignRight ? padding + painted : painted + padding;
  });
}

/** A title line, then a line for each row. */
export function table<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string {
  const laidOut = columns.map((column) => layOut(column, rows));
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    laidOut
      .map((cells) => cells[line])
      .join("  ")
      .trimEnd(),
  ).join("\n");
}
