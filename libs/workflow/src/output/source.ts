import type { Task } from "../task/state.ts";

/** Whose output something is. */
export interface OutputSource {
  /** That of the task's owner at the time. */
  readonly term: number;
  /** Tells one term's attempts apart. Output of an earlier release has none. */
  readonly attempt?: string | undefined;
}

/** For what a task prints in this state. A compensation runs between attempts. */
export const sourceOf = (task: Task | undefined): OutputSource & { readonly attempt: string } => ({
  term: task?.term ?? 0,
  attempt: task?.status === "Running" ? `${task.step}.${task.attempts}` : "between",
});

/** Whether output may have come from that attempt. */
export const mayBeFrom = (wanted: OutputSource, { term, attempt = wanted.attempt }: OutputSource): boolean =>
  term === wanted.term && attempt === wanted.attempt;
