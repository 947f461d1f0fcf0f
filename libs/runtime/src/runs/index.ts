export * from "./cases.ts";
export * from "./comparing.ts";
export * from "./digests.ts";
export * from "./find.ts";
export * from "./limits.ts";
export * from "./listing.ts";
export * from "./pages.ts";
export * from "./stream.ts";
