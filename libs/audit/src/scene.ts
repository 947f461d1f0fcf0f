import { type Claim, type Fleet, userOfClaim } from "@tenure/claims";
import type { Position } from "@tenure/contracts";
import type { Task } from "@tenure/workflow";

/** The folds at one position. */
export interface Scene extends Fleet {
  readonly position: Position;
  /** Of the latest record folded, by the store's clock. */
  readonly time: number;
  /** Those that have not ended, and any that a claim still names. */
  readonly tasks: ReadonlyMap<string, Task>;
}

export const userOn = ({ tasks }: Scene, claim: Claim): string => userOfClaim(claim, tasks.get(claim.task ?? ""));
