import type { Occupant, Placement, Waiter } from "@tenure/contracts";
import type { TaskEither } from "fp-ts/lib/TaskEither.js";

export interface ClaimRequest {
  readonly waiter: Waiter;
  /** For the record, so that `status` can say what the units are for. */
  readonly step?: string | undefined;
  readonly command?: readonly string[] | undefined;
  /** No task has the waiter's id. A program that need not wait can claim without one. */
  readonly taskless?: boolean;
  /** Who will work under the claim, if that is known already. It then passes the gate with the commit. */
  readonly occupant?: Occupant | undefined;
  /** Called when its turn has come, before the store has answered. */
  onTurn?(): void;
  /** Makes it a detached hold of this length. */
  readonly detachedForMs?: number | undefined;
  /** Takes first any GPUs that the same user is already on without a claim. */
  readonly adopts?: boolean | undefined;
}

export interface Rejection {
  readonly reason: string;
  /** The units may well be free, or are being cleared for it, and that has a deadline of its own. */
  readonly isProvisional?: boolean;
  /** What the waiter is confined to, which the rest of the queue has to know. */
  readonly allowedGpus?: readonly string[] | undefined;
  /** Given to a waiter that is next in line on this host. It does ahead what it can of the claim, and holds nothing. */
  prepare?: ((occupant: Occupant | undefined) => Promise<void>) | undefined;
  /** Resolves when the answer may differ. */
  worthAskingAgain(signal: AbortSignal): Promise<void>;
}

export type ClaimAnswer =
  /** The store has acknowledged every one of these. `warnings` are the GPU driver's. */
  | {
      readonly kind: "Active";
      readonly placements: readonly Placement[];
      readonly adopted?: boolean;
      readonly warnings?: readonly string[];
    }
  /** Nothing is held, or whatever is will be given back. */
  | ({ readonly kind: "Rejected" } & Rejection);

export interface PipelineError {
  readonly message: string;
}

/** All that a step can do about units. It offers no way to reach a reservation. */
export interface ClaimPipeline {
  claim(request: ClaimRequest): TaskEither<PipelineError, ClaimAnswer>;
  /** Ends whatever still runs under the claims, and frees them. Releasing what is no longer held is no error. */
  release(placements: readonly Placement[], reason: string): TaskEither<PipelineError, void>;
}
