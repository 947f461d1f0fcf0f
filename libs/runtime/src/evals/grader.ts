import type { Call, Reply, Target } from "@tenure/evals/calls";
import { outcomeOf, type Score } from "@tenure/evals/results";
import { Scoring, type ScoringEffects, Searcher } from "@tenure/evals/scorers";
import { type Eval, leavesOf, type Scorer } from "@tenure/evals/suite";
import { interruptAfter } from "@tenure/host";
import * as E from "fp-ts/lib/Either.js";
import { aborted, scoped } from "../core/index.ts";
import type { Channel } from "./dispatcher.ts";
import type { Execution } from "./execution.ts";
import type { CaseWork, Findings } from "./feed.ts";

/** A target or judge that can be called now. */
export interface Line {
  readonly target: Target;
  readonly channel: Channel;
  /** The claim under which its server runs. */
  readonly claim?: string | undefined;
}

/** A judge that is not there to ask: for good, with the reason, or until its server is up. */
export type Absence = { readonly reason: string } | "later";

const isCostly = (scorer: Scorer): boolean =>
  leavesOf([scorer]).some(({ type }) => type === "judge" || type === "module");

/** Scores responses and settles their cases. Judges are called through the same limiter as targets. */
export class Grader {
  readonly judges = new Map<string, Line | Absence>();
  private readonly searcher = new Searcher({ interruptAfter });
  private readonly costly: ReadonlySet<Scorer>;

  constructor(
    private readonly execution: Execution,
    evals: readonly Eval[],
    private readonly callFunction: ScoringEffects["callFunction"],
  ) {
    this.costly = new Set(evals.flatMap(({ scorers }) => scorers.filter(isCostly)));
  }

  /** Runs the scorers that have given no verdict yet. What was paid for is recorded before any judge or own function runs. */
  async grade(work: CaseWork, scorers: readonly Scorer[], call: Call, found: Findings, reply: Reply): Promise<void> {
    const scores: Score[] = [...(found.scores ?? [])];
    let { judgeCostUsd } = found;
    let isPutOff = false;
    const soFar = (): Findings => ({
      ...found,
      outcome: undefined,
      error: undefined,
      scores: [...scores],
      judgeCostUsd,
    });

    const askJudge: ScoringEffects["askJudge"] = async (name, question) => {
      const judge = this.judges.get(name) ?? "later";
      isPutOff ||= judge === "later";
      if (judge === "later" || "reason" in judge)
        return E.left(judge === "later" ? "Its server is not up." : judge.reason);
      const asked = await work.call(judge.channel, (signal) => judge.target.call(question, signal)());
      if (asked.kind === "failed") return E.left(asked.failure.message);
      if (asked.kind === "stopped") {
        isPutOff ||= this.execution.halted.aborted || judge.channel.signal.aborted;
        return E.left(asked.reason);
      }
      const { costUsd } = asked.value.reply;
      if (costUsd !== undefined) judgeCostUsd = (judgeCostUsd ?? 0) + costUsd;
      return E.right(asked.value.reply);
    };

    // One's own function cannot be stopped, but an interrupted run need not wait for it.
    const { signal } = this.execution.setting;
    const callFunction: ScoringEffects["callFunction"] = async (scorer, input) => {
      const returned = await scoped(signal, (stop) => Promise.race([this.callFunction(scorer, input), aborted(stop)]));
      isPutOff ||= signal.aborted;
      return returned;
    };

    const scoring = new Scoring({ askJudge, callFunction, interruptAfter }, this.searcher);
    for (const [index, scorer] of scorers.entries()) {
      if ((scores[index]?.outcome ?? "unscored") !== "unscored") continue;
      if (work.hasUnrecordedResult && this.costly.has(scorer)) await work.record(soFar());
      scores.splice(index, 1, ...(await scoring.score([scorer], { sample: work.sample, call, reply })));
    }
    const outcome = outcomeOf(scores);
    if (outcome === "errored" && isPutOff) return work.record(soFar());
    return work.record({ ...soFar(), outcome, error: scores.find((score) => score.outcome === "unscored")?.reason });
  }
}
