export { Distribution } from "./distribution.ts";
export { type Cluster, differenceInterval, passRateInterval } from "./intervals.ts";
export { passAtK } from "./pass-at-k.ts";
export { signTest } from "./sign-test.ts";
