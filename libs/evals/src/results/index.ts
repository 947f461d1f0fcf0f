export * from "./compare.ts";
export * from "./comparison.ts";
export { formatParams, groupId } from "./grouping.ts";
export * from "./row.ts";
export * from "./score.ts";
export * from "./summary.ts";
export * from "./tally.ts";
