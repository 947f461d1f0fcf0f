export * from "./confidence-sequence.ts";
export * from "./distribution.ts";
export * from "./intervals.ts";
export { passAtK } from "./pass-at-k.ts";
export { signFlipTest } from "./sign-flip-test.ts";
export { signTest } from "./sign-test.ts";
