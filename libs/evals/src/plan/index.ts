export * from "./matrix.ts";
export * from "./plan.ts";
export * from "./selection.ts";
