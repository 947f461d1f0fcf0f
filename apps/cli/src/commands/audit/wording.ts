import type { Remedy } from "@tenure/audit";
import type { Moment } from "@tenure/log";
import { paint } from "../../shell/output.ts";
import { momentOf } from "../../shell/session.ts";
import { oneLine } from "../../shell/table.ts";

export interface SinceFlag {
  readonly since?: string;
}

export const sinceOf = ({ since }: SinceFlag): Moment | undefined => momentOf({ at: since });

/** To the second, in a form that `--at` takes. */
export const briefTime = (iso: string): string => iso.replace(/\.\d+Z$/, "Z");

/** Says when an answer is about the past. */
export const asOf = (answer: { position: string; time: string; observed?: unknown }): string =>
  answer.observed ? "" : `As of position ${answer.position}, ${answer.time}`;

export const remedyText = ({ advice, command }: Remedy): string =>
  `${oneLine(advice)}\n  ${paint("bold", oneLine(command))}`;

export const paragraphs = (...texts: readonly (string | false)[]): string => texts.filter(Boolean).join("\n\n");
