export type { Failure } from "./failures.ts";
export { withOwnFolds } from "./own/module.ts";
export type { Answers } from "./routes/index.ts";
export * from "./server.ts";
export type { Warning } from "./warnings.ts";
