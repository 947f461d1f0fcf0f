export * from "./gate.ts";
export * from "./islands.ts";
export * from "./pipeline.ts";
export * from "./reaper.ts";
