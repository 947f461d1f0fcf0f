import type { Summary } from "@tenure/evals/results";
import { writeCsv } from "./cases-csv.ts";
import { writeHtml } from "./html/page.ts";
import { writeJson, writeJsonLines } from "./json.ts";
import { writeJunit } from "./junit.ts";
import { writeMarkdown } from "./markdown.ts";
import type { CaseRows } from "./writer.ts";

const WRITERS = {
  json: writeJson,
  jsonl: writeJsonLines,
  csv: writeCsv,
  junit: writeJunit,
  md: writeMarkdown,
  html: writeHtml,
};

export type ReportFormat = keyof typeof WRITERS;
export const REPORT_FORMATS = Object.keys(WRITERS) as readonly ReportFormat[];

/** A report's text, for `pipeline(renderReport(…), out)`. `json` reads no rows, and `md` only as many as it shows. */
export const renderReport = (format: ReportFormat, summary: Summary, rows: CaseRows): AsyncGenerator<string> =>
  WRITERS[format](summary, rows);
