export * from "./home.ts";
export * from "./runtime.ts";
export * from "./settings.ts";
