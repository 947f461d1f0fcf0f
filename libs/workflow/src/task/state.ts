import type { Placement, Position, ProcessRef } from "@tenure/contracts";
import type { Step, Submitter, TaskSpec } from "./spec.ts";

export const TASK_STATUSES = ["Submitted", "Running", "Waiting", "Blocked", "Done", "Failed", "Cancelled"] as const;

/** A task is Submitted before each of its steps, not only the first. */
export type TaskStatus = (typeof TASK_STATUSES)[number];

export interface StepResult {
  readonly output?: string | undefined;
  readonly children: readonly string[];
}

/** How far a task has come. This is what a rewind restores. */
interface Lifecycle {
  readonly status: TaskStatus;
  /** Why it waits, is blocked, or ended early. */
  readonly reason?: string | undefined;
  /** The index of the first step that is not done. */
  readonly step: number;
  /** Of each step that is done. */
  readonly results: readonly StepResult[];
  /** Its place in the queue, while it is Waiting for units. */
  readonly arrival?: Position | undefined;
  /** While it waits: the only GPUs of its owner's host that it may have, by UUID. */
  readonly allowedGpus?: readonly string[] | undefined;
  readonly placements: readonly Placement[];
  /** How many of its retries the current step has used. */
  readonly retriesUsed: number;
  /** How often the current step has started, since it last failed for good. */
  readonly attempts: number;
  readonly children: readonly string[];
  /** The current step is side-effecting, and was interrupted with its result unknown. */
  readonly inDoubt: boolean;
}

/** A compensation that a rewind has made due, with what the step knew and left when it ran. */
export interface PendingCompensation {
  readonly step: number;
  /** Up to and including its own. */
  readonly results: readonly StepResult[];
}

export interface Owner {
  readonly key: string;
  readonly process: ProcessRef;
}

interface Updates {
  readonly priority?: { readonly value: number; readonly byAdministrator: boolean };
  /** By step. */
  readonly timeLimitsMs?: Readonly<Record<number, number>>;
}

export interface Task extends Lifecycle {
  readonly spec: TaskSpec;
  readonly submitter: Submitter;
  readonly submittedAt: number;
  /** Where it was submitted. */
  readonly position: Position;
  /** When it entered its status, by the store's clock. */
  readonly since: number;
  readonly term: number;
  readonly owner?: Owner | undefined;
  /** An owner that lost the task in the middle of a step, and has not said that the work has stopped. */
  readonly ousted?: (Owner & { readonly term: number }) | undefined;
  /** While it is Waiting: its owner has been reported silent, so it holds nobody up. */
  readonly silent?: boolean | undefined;
  /** Latest first. No step starts until they are settled. */
  readonly pendingCompensations: readonly PendingCompensation[];
  readonly detached: boolean;
  /** How many workers have died while they owned it. */
  readonly ownersLost?: number | undefined;
  /** Those that came with a request id. */
  readonly rewinds?:
    | readonly { readonly requestId: string; readonly step: number; readonly forced: boolean }[]
    | undefined;
  /** Its submitter's or an administrator's changes. The spec stays as it was signed. */
  readonly updates?: Updates | undefined;
  readonly deleted: boolean;
  /** Absent if it was submitted at store level 1, where content is signed into the log. */
  readonly content?: "erasable" | "erased" | undefined;
}

/** The lifecycle of a task that has these results, and has yet to begin the next step. */
export const lifecycleAfter = (results: readonly StepResult[]): Lifecycle => ({
  status: "Submitted",
  reason: undefined,
  step: results.length,
  results,
  arrival: undefined,
  placements: [],
  retriesUsed: 0,
  attempts: 0,
  children: [],
  inDoubt: false,
});

export const isFinal = ({ status }: Pick<Task, "status">): boolean =>
  status === "Done" || status === "Failed" || status === "Cancelled";

/** Nothing more will happen to it until a person acts. */
export const isSettled = (task: Task): boolean => isFinal(task) || (task.status === "Blocked" && !task.owner);

/** A worker may take it. */
export const awaitsWorker = (task: Task): boolean => task.detached && !task.owner && !isSettled(task);

export const currentStep = (task: Task): Step | undefined => task.spec.steps[task.step];

/** The children of a step, since it was last rewound. */
export const childrenAt = (task: Task, step: number): readonly string[] =>
  task.results[step]?.children ?? (step === task.step ? task.children : []);

export const priorityOf = ({ updates, spec }: Task): number => updates?.priority?.value ?? spec.priority ?? 0;

/** That of the current step. */
export const timeLimitOf = (task: Task): number | undefined =>
  task.updates?.timeLimitsMs?.[task.step] ?? currentStep(task)?.timeLimitMs;
