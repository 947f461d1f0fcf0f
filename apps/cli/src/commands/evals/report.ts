import { extname } from "node:path";
import { TenureError } from "@tenure/contracts";
import { findRun, rowsOf, summarise } from "@tenure/queries";
import { caveatsOf, REPORT_FORMATS, type ReportFormat, renderReport } from "@tenure/reports";
import type { QueryFlags } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { writeOut } from "../../shell/out-file.ts";
import { print, say } from "../../shell/output.ts";
import { momentOf, withReader } from "../../shell/session.ts";
import { oneLine } from "../../shell/table.ts";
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

export const report: Handler<ReportFlags> = ([typed = ""], flags) => {
  const format = formatOf(flags);
  return withReader(flags, async (reader) => {
    const run = await findRun(reader, typed, momentOf(flags));
    const summary = await summarise(reader, run);
    if (format === undefined) return print(summaryText(summary));
    // These two hold cases alone, so they cannot say that some are missing.
    if (format === "csv" || format === "jsonl") for (const caveat of caveatsOf(summary)) say(oneLine(caveat));
    return writeOut(flags, renderReport(format, summary, rowsOf(reader, run)));
  });
};
