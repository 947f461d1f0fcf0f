export { Attempt, Rewind } from "./attempts.ts";
export * from "./head.ts";
export * from "./history.ts";
export * from "./journal.ts";
export * from "./projections.ts";
export * from "./status.ts";
export * from "./tasks.ts";
