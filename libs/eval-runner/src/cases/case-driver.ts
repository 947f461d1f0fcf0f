import type { Call, Message, ToolCall } from "@tenure/evals/calls";
import {
  afterReply,
  afterTool,
  type Case,
  type CaseData,
  nextAction,
  outcomeOfFailure,
  type Script,
} from "@tenure/evals/cases";
import type { Eval, TargetSpec } from "@tenure/evals/suite";
import type { Toolbox } from "@tenure/targets";
import * as E from "fp-ts/lib/Either.js";
import type { Execution } from "../execution.ts";
import type { Reuse } from "../sources/reuse.ts";
import type { CaseWork } from "./due-cases.ts";
import type { Callee, Grader } from "./grader.ts";

interface CaseContext {
  readonly execution: Execution;
  readonly work: CaseWork;
  readonly eval: Eval;
  readonly call: Call;
  readonly target: TargetSpec;
  /** Nothing while the target cannot be called. The case then goes as far as it can without a call. */
  readonly callee: Callee | undefined;
  readonly toolbox: Toolbox | undefined;
  readonly grader: Grader;
  readonly reuse: Reuse;
  readonly opensReasoning: boolean | undefined;
  /** Called when only scoring is left. */
  readonly onAnswered: (() => void) | undefined;
}

function scriptOf({ eval: { maxTurns }, call: { followUps = [] }, target, toolbox }: CaseContext): Script | undefined {
  const runsTools = toolbox !== undefined;
  return target.kind !== "recorded" && (runsTools || followUps.length > 0)
    ? { runsTools, followUps, maxTurns }
    : undefined;
}

/** Gives nothing if the target takes no call now. */
async function callTarget(
  context: CaseContext,
  now: Case,
  messages: readonly Message[],
): Promise<CaseData | undefined> {
  const { work, target, callee, toolbox, reuse } = context;
  // On Node 20, a spread that is followed by a new key takes ten times as long, and every case passes here.
  const call = Object.assign({}, context.call, { messages, tools: toolbox?.tools });
  const request = target.kind === "recorded" ? undefined : reuse.hashOf(target, call, work.planned);
  const reused = request && (await reuse.find(request, work.planned));
  if (reused) return afterReply(now, reused);
  const result = callee && (await work.ask(callee, call));
  if (result === undefined || result.kind === "stopped") return undefined;
  // Further turns are no retries, so they add only their own retries.
  const attempts = Math.max(now.data.attempts, 1) + result.attempts - 1;
  const data = Object.assign({}, now.data, { attempts, claim: work.route?.claim });
  if (result.kind === "failed") return { ...data, ...outcomeOfFailure(result.failure) };
  return afterReply({ ...now, data }, { request, reply: result.value.reply });
}

/** Gives nothing if the run is ending. */
async function runTool(context: CaseContext, data: CaseData, call: ToolCall): Promise<CaseData | undefined> {
  const { work, toolbox, execution } = context;
  const { signal } = execution.context;
  if (toolbox === undefined || execution.halted.aborted) return undefined;
  const { key, sample: id } = work.planned;
  const result = await toolbox.run(call, { key, id, fields: work.sample.fields, signal });
  if (E.isRight(result)) return afterTool(data, call, result.right);
  return signal.aborted ? undefined : { ...data, outcome: "errored", error: result.left };
}

interface Driven {
  /** It stopped at the action `wait`. */
  readonly isWaiting: boolean;
  /** What is known of it, if it has a response. */
  readonly answered?: CaseData;
}

/**
 * Takes a case as far as it can go. Each reply and each tool's result is recorded before the next call or tool, so that a
 * resume repeats neither.
 */
export async function driveCase(context: CaseContext, start: CaseData): Promise<Driven> {
  const { work, grader, opensReasoning } = context;
  const script = scriptOf(context);
  for (let data: CaseData | undefined = start; data !== undefined; ) {
    const now: Case = { data, script, opensReasoning };
    const action = nextAction(now);
    switch (action.kind) {
      case "call":
      case "tool":
        if (data !== start) await work.record(data);
        data = await (action.kind === "call"
          ? callTarget(context, now, action.messages)
          : runTool(context, data, action.call));
        continue;
      case "wait":
        if (!work.earlier?.reply) await work.record(data);
        return { isWaiting: true, answered: data };
      case "score":
        context.onAnswered?.();
        await grader.grade(work, context.eval.scorers, context.call, { ...data, reply: action.reply });
        return { isWaiting: false, answered: data };
      case "settle":
        await work.record(action.data);
        return { isWaiting: false };
    }
  }
  return { isWaiting: false };
}
