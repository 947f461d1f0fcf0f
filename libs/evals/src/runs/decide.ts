import { type Refusal, refuse } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { mergePacing, type Plan } from "../plan/index.ts";
import type { EarlyStop } from "../results/index.ts";
import type { CaseRecord, RunEvent, Spending } from "./events.ts";
import type { RunSettings } from "./settings.ts";
import { countsOf, isDue, type Run, someCaseOf } from "./state.ts";
import { whatIsLeft } from "./verdict.ts";

type RunRefusal = Refusal<"id-taken" | "no-such-run" | "not-owner" | "ended" | "settled">;
export type RunCommand = (run: Run) => E.Either<RunRefusal, readonly RunEvent[]>;

/** What a command must say of an event. The term is given apart. */
type Details<Type extends RunEvent["type"]> = Omit<(RunEvent & { type: Type })["data"], "term">;

const REPLACED = refuse("not-owner", "Another process has taken the run over.");

export const recordPlan =
  (plan: Plan): RunCommand =>
  (run) =>
    run.plan ? refuse("id-taken", "Another run has that id.") : E.right([{ type: "RunPlanned", data: plan }]);

/** Starts or resumes. The plan's pacing, and the last session's cap on cost and runs to reuse, hold unless `settings` replace them. */
export const startSession =
  (term: number, settings: RunSettings, mended?: Details<"RunStarted">["mended"]): RunCommand =>
  ({ plan, session }) => {
    if (!plan) return refuse("no-such-run", "There is no such run.");
    if (session && session.term >= term) return session.term === term ? E.right([]) : REPLACED;
    const pacing = mergePacing(plan.pacing, settings);
    const maxCostUsd = settings.maxCostUsd ?? session?.maxCostUsd;
    const reuse = settings.reuse ?? session?.reuse;
    return E.right([{ type: "RunStarted", data: { term, pacing, maxCostUsd, reuse, mended } }]);
  };

const inSession =
  (term: number, command: RunCommand): RunCommand =>
  (run) => {
    if (run.session?.term !== term) return REPLACED;
    return run.session.ended ? refuse("ended", "The run has ended.") : command(run);
  };

/** Settles the cases that have an outcome, and keeps the responses of the rest. With no case, it records the spending. */
export const recordCases = (term: number, records: readonly CaseRecord[], spending: Spending): RunCommand =>
  inSession(term, (run) => {
    const late = records.find((record) => !isDue(run, record.case));
    if (late) return refuse("settled", `${late.key} is already settled.`);
    const open = records.filter(({ outcome }) => outcome === undefined);
    const settled = records.filter(({ outcome }) => outcome !== undefined);
    const events: RunEvent[] = [];
    if (open.length > 0) events.push({ type: "ResponsesRecorded", data: { term, ...spending, cases: open } });
    if (settled.length > 0 || open.length === 0) {
      events.push({ type: "CasesSettled", data: { term, ...spending, cases: settled } });
    }
    return E.right(events);
  });

export const noteFailedAttempt = (term: number, attempt: Details<"AttemptFailed">): RunCommand =>
  inSession(term, () => E.right([{ type: "AttemptFailed", data: { term, ...attempt } }]));

export const changeLimit = (term: number, limit: Details<"LimitChanged">): RunCommand =>
  inSession(term, () => E.right([{ type: "LimitChanged", data: { term, ...limit } }]));

export const changeReplica = (term: number, replica: Details<"ReplicaChanged">): RunCommand =>
  inSession(term, () => E.right([{ type: "ReplicaChanged", data: { term, ...replica } }]));

interface TargetStop {
  readonly target: string;
  readonly reason: string;
  /** The run can be complete without this target. */
  readonly isOptional: boolean;
}

/** A target that has begun is stopped rather than skipped, lest a resume without its key pass for a complete run. */
export const isSkip = (run: Run, { target, isOptional }: TargetStop): boolean =>
  isOptional && !someCaseOf(run, target, (status) => status !== "pending");

export const stopTarget = (term: number, stop: TargetStop): RunCommand =>
  inSession(term, (run) => {
    const { target, reason } = stop;
    return E.right([{ type: "TargetStopped", data: { term, target, reason, skipped: isSkip(run, stop) } }]);
  });

/** `whyEarly` is recorded only if cases are left, and `decided` only if nothing else is why they are. */
export const endSession =
  (term: number, whyEarly: string | undefined, decided?: EarlyStop): RunCommand =>
  (run) => {
    if (run.session?.term !== term) return REPLACED;
    const counts = countsOf(run);
    const reason = whatIsLeft(counts) && whyEarly;
    const isOnlyReason = counts.pending > 0 && !whyEarly && [...run.notes.values()].every(({ skipped }) => skipped);
    const data = { term, reason, ...(decided && isOnlyReason && { stoppedEarly: decided }) };
    return E.right(run.session.ended ? [] : [{ type: "RunEnded", data }]);
  };

/** Commands that do not depend on each other, as one append. */
export const together =
  (commands: readonly RunCommand[]): RunCommand =>
  (run) =>
    E.map((events: readonly (readonly RunEvent[])[]) => events.flat())(
      E.sequenceArray(commands.map((each) => each(run))),
    );
