export * from "./comparison.ts";
export * from "./row.ts";
export * from "./score.ts";
export * from "./summary.ts";
