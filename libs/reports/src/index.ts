export * from "./comparison.ts";
export { csvRow } from "./csv.ts";
export { REPORT_FORMATS, type ReportFormat, renderReport } from "./formats.ts";
export { comparisonMarkdown } from "./markdown.ts";
export * from "./standing.ts";
export { groupsTable, metricsTable, resultsTable, type Table, targetsTable } from "./tables.ts";
export { dollars, grouped, headline, percent, points } from "./wording.ts";
export type { CaseRows } from "./writer.ts";
