import { type Aggregate, type Recorded, type Refusal, refuse } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { countCases } from "../plan/matrix.ts";

import { caseStatusOf, withRecords } from "./case-index.ts";
import { type RunEvent, runEvents, type WholeEvent } from "./events.ts";
import { withCallees } from "./mending.ts";
import { joinParts } from "./parts.ts";
import type { Run } from "./state.ts";
import { isDue } from "./state.ts";

type Next = E.Either<Refusal, Run>;
type Of<Type extends RunEvent["type"]> = Recorded<RunEvent & { type: Type }>;

const REPLACED: Next = refuse("not-owner", "Another process has taken the run over.");

function started(run: Run, { data, author, revision }: Of<"RunStarted">): Next {
  const { term, pacing, maxCostUsd, reuse, mended } = data;
  if (author.key !== run.planner && author.role === "user") {
    return refuse("not-yours", "Only the user who started a run, or an administrator, may resume it.");
  }
  if (term <= (run.session?.term ?? 0)) return REPLACED;
  const session = { term, key: author.key, revision, pacing, maxCostUsd, reuse };
  const plan =
    run.plan && mended
      ? { ...withCallees(run.plan, { targets: mended.targets, judges: mended.judges }), sealed: mended.sealed }
      : run.plan;
  return E.right({ ...run, plan, session, notes: new Map(), parts: undefined });
}

function recorded(run: Run, { type, data, revision }: Of<"CasesSettled" | "ResponsesRecorded">): Next {
  const settled = { ...run.settled };
  const seen = new Set<number>();
  for (const { case: number, key, outcome, reply, turns } of data.cases) {
    if (number >= run.cases) return refuse("unplanned", `The plan has no case ${number}.`);
    if (seen.has(number) || !isDue(run, number)) return refuse("settled", `${key} is already settled.`);
    if (type === "CasesSettled" ? outcome === undefined : outcome !== undefined || (reply ?? turns) === undefined) {
      return refuse("malformed", `The record of ${key} does not belong in ${type}.`);
    }
    seen.add(number);
    const status = caseStatusOf(run.caseIndex, number);
    if (status === "errored" || status === "unscored") settled.errored -= 1;
    if (outcome !== undefined) settled[outcome] += 1;
  }
  const { spentUsd, dearestCallUsd, spentOn } = data;
  return E.right({
    ...run,
    settled,
    spentUsd,
    dearestCallUsd,
    spentOn,
    caseIndex: withRecords(run.caseIndex, data.cases, revision),
  });
}

/** The event that `event` completes: itself, or the whole of which it is the last part. */
export function completedBy({ parts }: Run, event: RunEvent): RunEvent | undefined {
  if (event.type !== "PartWritten") return event;
  const { index, count, text } = event.data;
  return index + 1 === count ? joinParts([...(index === 0 ? [] : (parts?.texts ?? [])), text]) : undefined;
}

function partWritten(run: Run, event: Of<"PartWritten">): Next {
  const { data, revision, author } = event;
  if (run.plan && author.key !== run.session?.key) return REPLACED;
  const earlier = data.index === 0 ? [] : run.parts?.revision === revision - 1 ? run.parts.texts : undefined;
  if (earlier?.length !== data.index) return refuse("stray-part", "It does not follow the part before it.");
  if (data.index + 1 < data.count) return E.right({ ...run, parts: { texts: [...earlier, data.text], revision } });
  const whole = completedBy(run, event) as WholeEvent | undefined;
  if (whole === undefined) return refuse("malformed", "Its parts do not make an event.");
  return evolve({ ...run, parts: undefined }, { ...event, ...whole });
}

function evolve(run: Run, event: Recorded<RunEvent>): Next {
  if (event.type === "PartWritten") return partWritten(run, event);
  if (event.type === "RunPlanned") {
    if (run.plan) return refuse("id-taken", "Another run has that id.");
    return E.right({ ...run, plan: event.data, planner: event.author.key, cases: countCases(event.data.evals) });
  }
  if (!run.plan) return refuse("no-such-run", "There is no such run.");
  if (event.type === "RunStarted") return started(run, event);

  const { session } = run;
  if (session?.term !== event.data.term || session.key !== event.author.key) return REPLACED;
  if (session.ended) return refuse("ended", "The run has ended.");
  switch (event.type) {
    case "ResponsesRecorded":
    case "CasesSettled":
      return recorded(run, event);
    case "TargetStopped": {
      const { target, skipped, reason } = event.data;
      return E.right({ ...run, notes: new Map(run.notes).set(target, { note: reason, skipped }) });
    }
    case "RunEnded": {
      const { reason, stoppedEarly } = event.data;
      const ended = { at: event.recordedAt, reason, ...(stoppedEarly && { stoppedEarly }) };
      return E.right({ ...run, session: { ...session, ended }, ...(stoppedEarly && { wasDecided: true }) });
    }
    case "AttemptFailed":
    case "LimitChanged":
    case "ReplicaChanged":
      return E.right(run);
  }
}

/** A run shares its id with its task. Prompts and responses stay in the log: the state holds only how each case stands. */
export const runAggregate: Aggregate<Run, RunEvent> = {
  category: "run",
  version: 7,
  events: runEvents,
  harmless: Object.keys(runEvents).filter((type) => type !== "RunPlanned" && type !== "RunStarted"),
  initial: {
    plan: undefined,
    planner: undefined,
    cases: 0,
    session: undefined,
    caseIndex: [],
    settled: { passed: 0, failed: 0, errored: 0, skipped: 0 },
    spentUsd: 0,
    dearestCallUsd: 0,
    notes: new Map(),
    parts: undefined,
  },
  evolve,
  content: { taskOf: (id) => id },
  atRest: (run) => run.session?.ended !== undefined,
};
