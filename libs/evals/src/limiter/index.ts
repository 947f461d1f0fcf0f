export * from "./limiter.ts";
export { globalCap, type LimiterSettings, settingsOf } from "./settings.ts";
