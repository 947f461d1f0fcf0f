export type { Failure } from "./failures.ts";
export type { Answers } from "./routes/index.ts";
export * from "./server.ts";
