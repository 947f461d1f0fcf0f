export * from "./periods.ts";
export * from "./why.ts";
