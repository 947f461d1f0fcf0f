export * from "./dataset.ts";
export * from "./scorer.ts";
export * from "./suite.ts";
export * from "./target.ts";
export * from "./template.ts";
export * from "./values.ts";
