import type { Placement } from "@tenure/contracts";
import {
  type ClaimAnswer,
  type ClaimPipeline,
  type ClaimRequest,
  currentStep,
  type Rejection,
  type StepFence,
  startStep,
  type Task,
  waiterOf,
  waitStep,
} from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import type { ChainError, TaskChain } from "./chain.ts";

type StepStart =
  /** Every claim that the step needs is Active, and the chain says Running unless that was left to the caller. */
  | {
      readonly kind: "running";
      readonly placements: readonly Placement[];
      readonly warnings?: readonly string[] | undefined;
    }
  | ({ readonly kind: "waiting" } & Rejection)
  | { readonly kind: "pipeline-error"; readonly message: string }
  | { readonly kind: "chain-error"; readonly error: ChainError };

export const fenceOf = ({ term, step }: Task): StepFence => ({ term, step });

/** Short, so that a step on the minority side soon says that it is waiting. */
const START_TIMEOUT_MS = 3000;

const NEEDS_NOTHING: ClaimAnswer = { kind: "Active", placements: [] };

interface Readiness extends Pick<ClaimRequest, "occupant" | "onTurn"> {
  /** Whether the caller will record a start on these units itself. */
  recordsLater?(placements: readonly Placement[]): boolean;
}

/** Moves a task's current step to Running or to Waiting, asking the pipeline once. */
export async function driveStep(
  chain: TaskChain,
  pipeline: ClaimPipeline,
  { occupant, onTurn, recordsLater }: Readiness = {},
): Promise<StepStart> {
  const { task } = chain;
  const step = currentStep(task);
  const waiter = waiterOf(chain.id, task);
  const asked = waiter
    ? await pipeline.claim({ waiter, step: step?.name, command: step?.run, occupant, onTurn })()
    : E.right(NEEDS_NOTHING);
  if (E.isLeft(asked)) return { kind: "pipeline-error", message: asked.left.message };

  const answer = asked.right;
  if (answer.kind === "Rejected") {
    const written = await chain.write(waitStep(fenceOf(task), answer.reason, answer.allowedGpus), {
      timeoutMs: 0,
    })();
    return E.isLeft(written) ? { kind: "chain-error", error: written.left } : { ...answer, kind: "waiting" };
  }
  const running: StepStart = { kind: "running", placements: answer.placements, warnings: answer.warnings };
  if (recordsLater?.(answer.placements)) return running;
  const written = await chain.write(startStep(fenceOf(task), answer.placements), { timeoutMs: START_TIMEOUT_MS })();
  if (E.isRight(written)) return running;
  // Should this fail too, the pipeline goes on trying, and after it the reaper.
  const release = pipeline.release(answer.placements, "the step's start could not be recorded")();
  if (written.left.kind !== "unavailable") await release;
  return { kind: "chain-error", error: written.left };
}
