export * from "./changes.ts";
export { type Labels, labelAt, newLabels, setLabel } from "./column.ts";
export * from "./compare.ts";
export * from "./filter.ts";
export type { Pairing, SheetSide } from "./pairing.ts";
export { CASE_FLAGS, type CaseFlag, markCase, newScoresheet, type Scoresheet, unmarkCase } from "./scoresheet.ts";
