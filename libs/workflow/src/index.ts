export * from "./claim-pipeline.ts";
export * from "./output.ts";
export * from "./task.ts";
export * from "./task-commands.ts";
export * from "./task-events.ts";
