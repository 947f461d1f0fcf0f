export * from "./gate.ts";
export { LEFTOVER_GRACE_MS } from "./give-backs.ts";
export * from "./heartbeat.ts";
export * from "./islands.ts";
export * from "./pipeline.ts";
export * from "./reaper.ts";
