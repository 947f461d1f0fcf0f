export { Attempt, Rewind } from "./attempts.ts";
export * from "./history.ts";
export * from "./status.ts";
export * from "./tasks.ts";
