import { printable } from "@tenure/contracts";
import type { Writer } from "./writer.ts";

/** JSON leaves some control characters raw. `printable` spells them as JSON's own escapes, so nothing is lost. */
const jsonLine = (value: unknown, indent?: number): string => `${printable(JSON.stringify(value, null, indent))}\n`;

export const writeJson: Writer = async function* (summary) {
  yield jsonLine(summary, 2);
};

export const writeJsonLines: Writer = async function* (_summary, rows) {
  for await (const row of rows) yield jsonLine(row);
};
