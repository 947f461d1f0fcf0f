export * from "./interrupt.ts";
export * from "./machine.ts";
