import { createWriteStream } from "node:fs";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { TenureError } from "@tenure/contracts";
import { REPORT_FORMATS, type ReportFormat, renderReport } from "@tenure/reports";
import { findRun, rowsOf, summarise } from "@tenure/runtime/runs";
import type { QueryFlags } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { print, say, write } from "../../shell/output.ts";
import { momentOf, withRuntime } from "../../shell/session.ts";
import { summaryText } from "./summary.ts";

interface ReportFlags extends QueryFlags {
  readonly format?: string;
  readonly out?: string;
}

const OTHER_NAMES: ReadonlyMap<string, ReportFormat> = new Map([
  ["xml", "junit"],
  ["markdown", "md"],
  ["htm", "html"],
  ["ndjson", "jsonl"],
]);

/** Gives nothing for the table that a terminal gets by default. */
function formatOf({ format, json, out }: ReportFlags): ReportFormat | undefined {
  const name = (format ?? (json ? "json" : out && extname(out).slice(1)))?.toLowerCase();
  if (name === undefined) return undefined;
  const known = REPORT_FORMATS.find((each) => each === name) ?? OTHER_NAMES.get(name);
  if (known) return known;
  const problem = format === undefined ? `The name ${out} implies no format` : `There is no format "${format}"`;
  throw new TenureError("input", `${problem}. Give --format one of: ${REPORT_FORMATS.join(", ")}.`);
}

async function writeFile(path: string, text: AsyncIterable<string>): Promise<void> {
  try {
    await pipeline(text, createWriteStream(path));
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (syscall === undefined) throw error;
    throw new TenureError(syscall === "open" ? "input" : "failed", `Cannot write ${path}: ${message}.`);
  }
  say(`wrote ${path}`);
}

export const report: Handler<ReportFlags> = ([typed = ""], flags) => {
  const format = formatOf(flags);
  return withRuntime(flags, async (runtime) => {
    const run = await findRun(runtime, typed, momentOf(flags));
    const summary = await summarise(runtime, run);
    if (format === undefined) return print(summaryText(summary));
    const text = renderReport(format, summary, rowsOf(runtime, run));
    if (flags.out) return writeFile(flags.out, text);
    for await (const piece of text) if (!(await write(piece))) return;
  });
};
