export * from "./gate.ts";
export * from "./heartbeat.ts";
export * from "./islands.ts";
export * from "./pipeline.ts";
export * from "./reaper.ts";
