import { type AppendCheck, isAcceptedBy, oneOf, Placement, type Recorded, Strings, struct } from "@tenure/contracts";
import { type OutputSource, sourceOf, type Task, type TaskEvent, taskAggregate } from "@tenure/workflow";
import * as t from "io-ts";

/** One run of a step. Times are by the store's clock. */
export const Attempt = struct(
  {
    step: t.string,
    stepIndex: t.number,
    /** From 1, among all the attempts of its step. */
    number: t.number,
    outcome: oneOf("running", "done", "failed", "interrupted"),
    startedAt: t.string,
    placements: t.readonlyArray(Placement),
    /** A later rewind took it back. */
    rewound: t.boolean,
  },
  /** `preempted`: it gave up its units, which used none of its retries. */
  { endedAt: t.string, reason: t.string, preempted: t.boolean },
);
export type Attempt = t.TypeOf<typeof Attempt>;

export const Rewind = t.type({
  to: t.string,
  time: t.string,
  position: t.string,
  user: t.string,
  forced: t.boolean,
  /** The steps whose compensations have run since, in that order. */
  compensated: Strings,
});
export type Rewind = t.TypeOf<typeof Rewind>;

export interface TaskHistory {
  attempts: Attempt[];
  /** Of each attempt's output, in the same order. */
  sources: OutputSource[];
  rewinds: Rewind[];
}

function endingOf({ type, data }: TaskEvent): Pick<Attempt, "outcome" | "reason" | "preempted"> | undefined {
  switch (type) {
    case "StepDone":
      return { outcome: "done" };
    case "StepRetrying":
    case "StepFailed":
      return { outcome: "failed", reason: data.reason };
    case "StepRequeued":
      return { outcome: "interrupted", reason: data.reason, preempted: true };
    case "StepBlocked":
    case "TaskCancelled":
      return { outcome: "interrupted", reason: data.reason };
    case "TaskOrphaned":
      return { outcome: "interrupted", reason: data.evidence };
    case "TaskOwned":
    case "TaskRetried":
      return { outcome: "interrupted", reason: "the task was taken over" };
    case "TaskRewound":
      return { outcome: "interrupted", reason: "the task was rewound" };
    default:
      return undefined;
  }
}

function take({ attempts, sources, rewinds }: TaskHistory, task: Task, event: Recorded<TaskEvent>): void {
  const time = new Date(event.recordedAt).toISOString();
  const nameOf = (step: number): string => task.spec.steps[step]?.name ?? "";
  const [running, ending] = [attempts.at(-1), endingOf(event)];
  if (running?.outcome === "running" && ending) Object.assign(running, { ...ending, endedAt: time });

  if (event.type === "StepStarted") {
    const { step, placements } = event.data;
    const number = (attempts.findLast(({ stepIndex }) => stepIndex === step)?.number ?? 0) + 1;
    const which = { step: nameOf(step), stepIndex: step, number };
    attempts.push({ ...which, outcome: "running", startedAt: time, placements, rewound: false });
    sources.push(sourceOf(task));
  }
  if (event.type === "TaskRewound") {
    const { step, forced } = event.data;
    for (const attempt of attempts) attempt.rewound ||= attempt.stepIndex >= step;
    const position = String(event.position);
    rewinds.push({ to: nameOf(step), time, position, user: event.author.name, forced, compensated: [] });
  }
  const rewind = rewinds.at(-1);
  if (event.type === "StepCompensated" && rewind) rewind.compensated = [...rewind.compensated, nameOf(event.data.step)];
}

/** Reads one task's stream as a list of attempts and rewinds. */
export async function taskHistoryOf(checks: AsyncIterable<AppendCheck>): Promise<TaskHistory> {
  const history: TaskHistory = { attempts: [], sources: [], rewinds: [] };
  for await (const check of checks) {
    if (!isAcceptedBy(taskAggregate, check) || !check.after) continue;
    for (const event of check.events) take(history, check.after, event);
  }
  return history;
}

export interface WhichAttempt {
  readonly step?: string | undefined;
  readonly attempt?: number | undefined;
}

/** Where the output of the latest attempt that matches is. */
export const sourceOfAttempt = ({ attempts, sources }: TaskHistory, wanted: WhichAttempt): OutputSource | undefined =>
  sources[
    attempts.findLastIndex(
      ({ step, number }) => step === (wanted.step ?? step) && number === (wanted.attempt ?? number),
    )
  ];
