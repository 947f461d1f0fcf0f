export type { Finding } from "./checks.ts";
export * from "./doctor.ts";
export * from "./drain.ts";
export * from "./endings.ts";
export * from "./hold.ts";
export * from "./share.ts";
