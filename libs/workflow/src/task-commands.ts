import { type Decision, type Placement, type ProcessRef, refuse, type Waiter } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { currentStep, isFinal, type Task } from "./task.ts";
import type { TaskEvent, TaskSpec } from "./task-events.ts";

export type TaskCommand = (task: Task | undefined) => Decision<TaskEvent>;

/** An owner's standing: its term, and the step that it is working on. */
export interface Tenancy {
  readonly term: number;
  readonly step: number;
}

const write = (...events: TaskEvent[]): Decision<TaskEvent> => E.right(events);

/** Without an owner, the task is left for a worker. */
export const submit =
  (spec: TaskSpec, owner?: ProcessRef): TaskCommand =>
  () =>
    owner
      ? write({ type: "TaskSubmitted", data: spec }, { type: "TaskOwned", data: { term: 1, owner } })
      : write({ type: "TaskSubmitted", data: spec });

/** Becomes the owner after the one of `previousTerm`, retrying the task if it has ended. */
export const takeOver =
  (owner: ProcessRef, previousTerm: number): TaskCommand =>
  (task) => {
    if (task?.term !== previousTerm) return refuse("not-owner", "Another process has just taken the task over.");
    const owned: TaskEvent = { type: "TaskOwned", data: { term: previousTerm + 1, owner } };
    return isFinal(task) ? write({ type: "TaskRetried", data: {} }, owned) : write(owned);
  };

/** Only the start of a wait is recorded. Whom it waits behind changes often, and can be worked out from the log. */
export const waitStep =
  (tenancy: Tenancy, reason: string): TaskCommand =>
  (task) =>
    task?.status === "Waiting" && task.term === tenancy.term && !task.silent
      ? write()
      : write({ type: "StepWaiting", data: { ...tenancy, reason } });

export const startStep =
  (tenancy: Tenancy, placements: readonly Placement[]): TaskCommand =>
  () =>
    write({ type: "StepStarted", data: { ...tenancy, placements } });

export const finishStep =
  (tenancy: Tenancy): TaskCommand =>
  () =>
    write({ type: "StepDone", data: tenancy });

export const failStep =
  (tenancy: Tenancy, reason: string): TaskCommand =>
  () =>
    write({ type: "StepFailed", data: { ...tenancy, reason } });

export const cancel =
  (reason: string): TaskCommand =>
  (task) =>
    task?.status === "Cancelled" ? write() : write({ type: "TaskCancelled", data: { reason } });

export const reportSilentOwner =
  (term: number, evidence: string): TaskCommand =>
  (task) =>
    task?.silent ? write() : write({ type: "OwnerFellSilent", data: { term, evidence } });

export const orphan =
  (term: number, evidence: string): TaskCommand =>
  (task) =>
    task && !isFinal(task) && task.term === term ? write({ type: "TaskOrphaned", data: { term, evidence } }) : write();

/** The task's current step as the queue sees it. One that has not waited yet is last of its priority. */
export function waiterOf(id: string, task: Task): Waiter | undefined {
  const step = currentStep(task);
  if (!step?.needs || !task.owner) return undefined;
  return {
    task: id,
    key: task.submitter.key,
    host: task.owner.process.host,
    anywhere: task.spec.kind !== "claim",
    needs: step.needs,
    priority: task.spec.priority ?? 0,
    arrival: task.arrival ?? Number.MAX_SAFE_INTEGER,
    timeLimitMs: step.timeLimitMs,
  };
}
