export * from "./history.ts";
export * from "./status.ts";
