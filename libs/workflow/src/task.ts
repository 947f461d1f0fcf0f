import {
  type Aggregate,
  type Author,
  type Placement,
  type Position,
  type ProcessRef,
  type Recorded,
  type Refusal,
  refuse,
} from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { type Step, type TaskEvent, type TaskSpec, taskEvents } from "./task-events.ts";

export type TaskStatus = "Submitted" | "Running" | "Waiting" | "Blocked" | "Done" | "Failed" | "Cancelled";

export interface Task {
  readonly spec: TaskSpec;
  readonly submitter: { readonly key: string; readonly name: string };
  readonly submittedAt: number;
  /** Where it was submitted. */
  readonly position: Position;
  readonly status: TaskStatus;
  /** When it entered that status, by the store's clock. */
  readonly since: number;
  /** Why it waits, or why it ended early. */
  readonly reason?: string | undefined;
  /** The index of the first step that is not done. */
  readonly step: number;
  readonly term: number;
  readonly owner?: { readonly key: string; readonly process: ProcessRef } | undefined;
  /** Its place in the queue, while it is Waiting. */
  readonly arrival?: Position | undefined;
  /** While it is Waiting: its owner has been reported silent, so it holds nobody up. */
  readonly silent?: boolean | undefined;
  readonly placements: readonly Placement[];
}

type Next = E.Either<Refusal, Task>;

export const isFinal = ({ status }: Task): boolean =>
  status === "Done" || status === "Failed" || status === "Cancelled";

export const currentStep = (task: Task): Step | undefined => task.spec.steps[task.step];

const mayManage = (task: Task, author: Author): boolean =>
  author.key === task.submitter.key || author.role === "administrator";

const notYours = (task: Task): Next =>
  refuse("not-yours", `The task belongs to ${task.submitter.name}. Only they or an administrator may change it.`);

const hasEnded = (task: Task): Next => refuse("ended", `The task is already ${task.status}.`);

function moved(task: Task, status: TaskStatus, event: Recorded<TaskEvent>, changes: Partial<Task> = {}): Next {
  const since = status === task.status ? task.since : event.recordedAt;
  return E.right({
    ...task,
    status,
    since,
    reason: undefined,
    arrival: undefined,
    silent: undefined,
    placements: [],
    ...changes,
  });
}

function submitted({
  data: spec,
  author,
  recordedAt,
  position,
}: Recorded<TaskEvent & { type: "TaskSubmitted" }>): Next {
  if (spec.steps.length === 0) return refuse("no-steps", "A task needs at least one step.");
  const submitter = { key: author.key, name: author.name };
  const lifecycle = { status: "Submitted", since: recordedAt, step: 0, term: 0, placements: [] } as const;
  return E.right({ spec, submitter, submittedAt: recordedAt, position, ...lifecycle });
}

function evolveStep(task: Task, event: Recorded<TaskEvent & { type: `Step${string}` }>): Next {
  if (event.author.key !== task.owner?.key || event.data.term !== task.term) {
    return refuse("not-owner", "Another process has taken the task over.");
  }
  if (event.data.step !== task.step) return refuse("wrong-step", "The task is at another step.");
  switch (event.type) {
    case "StepWaiting":
      return moved(task, "Waiting", event, { reason: event.data.reason, arrival: task.arrival ?? event.position });
    case "StepStarted":
      return currentStep(task)?.needs && event.data.placements.length === 0
        ? refuse("no-claim", "The step needs units, and names no claim.")
        : moved(task, "Running", event, { placements: event.data.placements });
    case "StepDone":
      if (task.status !== "Running") return refuse("not-running", "The step has not started.");
      return moved(task, task.step + 1 === task.spec.steps.length ? "Done" : "Running", event, { step: task.step + 1 });
    case "StepFailed":
      return moved(task, "Failed", event, { reason: event.data.reason });
  }
}

function evolve(task: Task | undefined, event: Recorded<TaskEvent>): Next {
  const { author } = event;
  if (event.type === "TaskSubmitted") return task ? refuse("id-taken", "Another task has that id.") : submitted(event);
  if (!task) return refuse("no-such-task", "There is no such task.");
  if (event.type === "TaskRetried") {
    if (!mayManage(task, author)) return notYours(task);
    return isFinal(task) && task.status !== "Done"
      ? moved(task, "Submitted", event, { owner: undefined })
      : refuse("not-retryable", `The task is ${task.status}, so there is nothing to retry.`);
  }
  if (isFinal(task)) return hasEnded(task);
  switch (event.type) {
    case "TaskOwned":
      if (!mayManage(task, author) && author.role !== "worker") return notYours(task);
      if (event.data.term !== task.term + 1) return refuse("not-owner", "Another process has taken the task over.");
      return E.right({ ...task, term: event.data.term, owner: { key: author.key, process: event.data.owner } });
    case "TaskCancelled":
      return mayManage(task, author) || author.key === task.owner?.key
        ? moved(task, "Cancelled", event, { reason: event.data.reason })
        : notYours(task);
    case "OwnerFellSilent":
      if (author.role === "user") return notYours(task);
      return task.status === "Waiting" && event.data.term === task.term
        ? E.right({ ...task, silent: true })
        : refuse("not-waiting", "The task no longer waits under that owner.");
    case "TaskOrphaned":
      if (!mayManage(task, author) && author.role !== "worker" && !author.speaksForAnyHost) return notYours(task);
      if (event.data.term !== task.term) return refuse("not-owner", "The task has a new owner.");
      return moved(task, "Failed", event, { reason: event.data.evidence });
    default:
      return evolveStep(task, event);
  }
}

/** The task chain. Its state is `undefined` until the task is submitted. */
export const taskAggregate: Aggregate<Task | undefined, TaskEvent> = {
  category: "task",
  version: 1,
  events: taskEvents,
  initial: undefined,
  evolve,
  atRest: (task) => task === undefined || isFinal(task),
};
