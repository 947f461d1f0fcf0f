export * from "./limiter.ts";
export { type CallResult, isWorthRecording, type ProviderLimit } from "./provider.ts";
export { type LimiterSettings, settingsOf, traitsOf } from "./settings.ts";
