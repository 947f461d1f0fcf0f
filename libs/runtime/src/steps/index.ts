export * from "./chain.ts";
export * from "./driver.ts";
export * from "./job.ts";
export * from "./members.ts";
export * from "./run-command.ts";
export * from "./run-step.ts";
export * from "./stops.ts";
export * from "./with-claim.ts";
