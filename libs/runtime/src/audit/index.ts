export * from "./periods.ts";
export * from "./timeline.ts";
export * from "./why.ts";
