export * from "./router.ts";
export * from "./scaling.ts";
export * from "./throughput.ts";
