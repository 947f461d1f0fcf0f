import type { Call, Exchange, Reply, Target } from "@tenure/evals/calls";
import type { CaseData } from "@tenure/evals/cases";
import { outcomeOf, transcriptOf } from "@tenure/evals/results";
import { Scoring, type ScoringEffects, Searcher } from "@tenure/evals/scorers";
import { leavesOf, type Scorer, type TargetSpec } from "@tenure/evals/suite";
import { aborted, interruptAfter, scoped } from "@tenure/host";
import type { RunProgram } from "@tenure/targets";
import * as E from "fp-ts/lib/Either.js";
import type { Execution } from "../execution.ts";
import type { Reuse } from "../sources/reuse.ts";
import type { CallQueue } from "./dispatcher.ts";
import type { CaseWork } from "./due-cases.ts";

/** The way that one call takes, through all its attempts. */
export interface Route extends Pick<Target, "call"> {
  /** The claim of the server that got its latest attempt. */
  claim?: string | undefined;
  /** Counts the case for the replica that answered. */
  countCase?: (() => void) | undefined;
  /** Whether it should start now, ahead of calls that came first. */
  isPreferred?(): boolean;
}

/** A target or judge that can be called now. */
export interface Callee {
  readonly spec: TargetSpec;
  readonly queue: CallQueue;
  route(call: Call): Route;
}

/** A judge that is not there to ask: for good, with the reason, or until its server is up. */
type Absence = { readonly reason: string } | "later";

export interface GraderParts {
  readonly judges: readonly TargetSpec[];
  readonly callFunction: ScoringEffects["callFunction"];
  readonly runProgram: RunProgram;
}

/** Scores responses and settles their cases. Judges are called through the same limiter as targets. */
export class Grader {
  readonly judges = new Map<string, Callee | Absence>();
  private readonly searcher = new Searcher({ interruptAfter });

  constructor(
    private readonly execution: Execution,
    private readonly parts: GraderParts,
    private readonly reuse: Reuse,
  ) {}

  /** Runs the scorers that have given no verdict yet. */
  async grade(
    work: CaseWork,
    scorers: readonly Scorer[],
    call: Call,
    found: CaseData & { reply: Reply },
  ): Promise<void> {
    let known: CaseData = found;
    let judgement: Exchange | undefined;
    let isPutOff = false;

    // Whatever was paid for is recorded before the next judge or function runs, so a kill loses one call at most.
    const once: ScoringEffects["once"] = async (scorer, reach) => {
      const place = leavesOf(scorers).indexOf(scorer);
      const earlier = known.verdicts?.[place];
      if (earlier) return earlier;
      if (work.hasUnrecordedResult) await work.record(known);
      judgement = undefined;
      const verdict = await reach();
      const { outcome } = verdict;
      if (outcome === "unscored") return verdict;
      known = { ...known, verdicts: { ...known.verdicts, [place]: { ...verdict, outcome } } };
      // Only a reply that gave a verdict is worth reusing.
      if (judgement) known = { ...known, judgements: [...(known.judgements ?? []), judgement] };
      return verdict;
    };

    const askJudge: ScoringEffects["askJudge"] = async (name, question) => {
      const spec = this.parts.judges.find((each) => each.name === name) as TargetSpec;
      const request = this.reuse.hashOf(spec, question, work.planned);
      judgement = await this.reuse.find(request, work.planned);
      if (judgement) return E.right(judgement.reply);
      const judge = this.judges.get(name) ?? "later";
      if (judge === "later") {
        isPutOff = true;
        return E.left("Its server is not up.");
      }
      if ("reason" in judge) return E.left(judge.reason);
      const asked = await work.ask(judge, question);
      if (asked.kind === "failed") return E.left(asked.failure.message);
      if (asked.kind === "stopped") {
        isPutOff ||= this.execution.halted.aborted || judge.queue.signal.aborted;
        return E.left(asked.reason);
      }
      judgement = { request, reply: asked.value.reply };
      const { costUsd } = asked.value.reply;
      if (costUsd !== undefined) known = { ...known, judgeCostUsd: (known.judgeCostUsd ?? 0) + costUsd };
      return E.right(asked.value.reply);
    };

    // One's own function cannot be stopped, but an interrupted run need not wait for it.
    const { signal } = this.execution.context;
    const callFunction: ScoringEffects["callFunction"] = async (scorer, input) => {
      const returned = await scoped(signal, (stop) =>
        Promise.race([this.parts.callFunction(scorer, input), aborted(stop)]),
      );
      isPutOff ||= signal.aborted;
      return returned;
    };

    const runProgram: ScoringEffects["runProgram"] = (scorer, program) =>
      this.parts.runProgram(scorer, program, signal).finally(() => {
        isPutOff ||= signal.aborted;
      });

    const scoring = new Scoring({ once, askJudge, callFunction, runProgram, interruptAfter }, this.searcher);
    const transcript = transcriptOf(found);
    const reply = { ...found.reply, ...(transcript && { transcript }) };
    const scores = await scoring.score(scorers, { sample: work.sample, call, reply }, found.scores);
    const outcome = outcomeOf(scores);
    if (outcome !== "errored") return work.record(Object.assign({}, known, { scores, outcome, verdicts: undefined }));
    if (isPutOff) return work.record({ ...known, scores });
    return work.record({
      ...known,
      scores,
      outcome,
      error: scores.find((each) => each.outcome === "unscored")?.reason,
    });
  }
}
