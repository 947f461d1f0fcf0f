export * from "./crashes.ts";
export * from "./losses.ts";
export * from "./router.ts";
export * from "./scaling.ts";
export * from "./throughput.ts";
