import {
  Amount,
  ContentText,
  Count,
  content,
  type EventOf,
  Id,
  oneOf,
  PositiveCount,
  Sealed,
  Strings,
  since,
  struct,
} from "@tenure/contracts";
import * as t from "io-ts";
import { Exchange, Message, provenance, Reply, Turn } from "../calls/call.ts";
import { CaseKey } from "../plan/labels.ts";
import { Pacing, Plan } from "../plan/plan.ts";
import { Outcome } from "../results/row.ts";
import { Score } from "../results/score.ts";
import { EarlyStop } from "../results/summary.ts";
import { TargetSpec } from "../suite/target.ts";
import { Fields } from "../suite/values.ts";

const Verdict = t.type({ outcome: oneOf("passed", "failed"), value: t.union([t.number, t.null]), reason: t.string });

/**
 * What is known of one case. It repeats the prompt and the expected value, so that a report needs no dataset.
 * Without an outcome, it is a response that has yet to be scored, or a conversation that has yet to end.
 */
export const CaseRecord = struct(
  { case: Count, key: CaseKey, sample: t.string, attempts: Count },
  {
    outcome: Outcome,
    error: ContentText,
    /** The claim under which the target's server ran. */
    claim: Id,
    prompt: content(t.readonlyArray(Message)),
    expected: content(t.unknown),
    tags: Strings,
    group: t.string,
    /** In a conversation: all its turns as one, once it has ended. */
    reply: Reply,
    ...provenance,
    turns: since(2, t.readonlyArray(Turn)),
    /** The judges' calls that gave a verdict. */
    judgements: t.readonlyArray(Exchange),
    scores: t.readonlyArray(Score),
    /** Until the case is scored, what its judges and functions have said, by their places among the leaf scorers. */
    verdicts: content(t.record(t.string, Verdict)),
    judgeCostUsd: Amount,
    /** What a study needs back in order to score the response. */
    transcript: content(Fields),
  },
);
export type CaseRecord = t.TypeOf<typeof CaseRecord>;

const replica = {
  /** With its values of the axes that it follows, as in a case's key. */
  target: CaseKey,
  /** From 1, for each target in each session. */
  replica: PositiveCount,
  task: Id,
  state: oneOf("waiting", "starting", "ready", "released", "preempted", "failed"),
  preemptible: t.boolean,
  /** Those that it has served so far. */
  cases: Count,
};
const placed = { claim: Id, host: t.string, island: t.string, units: Strings, reason: ContentText };

/** One server of a `serve` target, which has a task and a claim of its own. */
export const Replica = struct(replica, placed);
export type Replica = t.TypeOf<typeof Replica>;

/** The term of the run's task. An event under an old term is refused, so a replaced owner must stop. */
const owned = { term: PositiveCount };

/** What the whole run has spent so far, on targets and judges, and the most that one call has cost. */
const spending = { spentUsd: Amount, dearestCallUsd: Amount };
/** Each target's part of it, with its failed attempts and its judges. */
const shares = { spentOn: t.record(t.string, Amount) };
export const Spending = struct(spending, shares);
export type Spending = t.TypeOf<typeof Spending>;

/** With no cases, it only brings the spending up to date. */
const cases = struct({ ...owned, ...spending, cases: t.readonlyArray(CaseRecord) }, shares);

/** The events that may be too large for one append. */
export const wholeEvents = { RunPlanned: Plan, ResponsesRecorded: cases, CasesSettled: cases };
export type WholeEvent = EventOf<typeof wholeEvents>;

export const runEvents = {
  ...wholeEvents,
  /** Only at level 1: a piece of the JSON text of an event that one append cannot hold. The event takes effect with the last piece. */
  PartWritten: t.type({ index: Count, count: PositiveCount, text: t.string }),
  /** A start or a resume. From here on, `mended` replaces the targets and judges of the plan's suite. */
  RunStarted: struct(
    { ...owned, pacing: Pacing },
    {
      maxCostUsd: Amount,
      /** The runs whose replies may be reused: ids, or `all`. */
      reuse: Strings,
      mended: since(
        2,
        content(
          struct({ targets: t.readonlyArray(TargetSpec), judges: t.readonlyArray(TargetSpec) }, { sealed: Sealed }),
        ),
      ),
    },
  ),
  AttemptFailed: t.type({
    ...owned,
    key: CaseKey,
    provider: t.string,
    attempt: PositiveCount,
    kind: oneOf("rate-limited", "infrastructure", "fatal"),
    message: ContentText,
  }),
  /** `auto`: the limit follows the provider's throughput. `servers`: the replicas that share it, if several do. */
  LimitChanged: struct(
    { ...owned, provider: t.string, limit: PositiveCount },
    { perSecond: Amount, auto: t.boolean, servers: PositiveCount },
  ),
  ReplicaChanged: since(2, struct({ ...owned, ...replica }, placed)),
  /** The cases of a skipped target count as skipped. Those of a stopped one stay pending. */
  TargetStopped: t.type({ ...owned, target: t.string, skipped: t.boolean, reason: ContentText }),
  /** `reason` says why it ended early. */
  RunEnded: struct(owned, { reason: ContentText, stoppedEarly: EarlyStop }),
};
export type RunEvent = EventOf<typeof runEvents>;
