import { type CallFailure, classifyText, type Message, type Reply } from "@tenure/evals/calls";
import type { Outcome, Score } from "@tenure/evals/results";
import type { Fields } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";
import type { Executed, Scored, Transcript, WireScore } from "./protocol.ts";

/** What `execute` gives. Record `transcript` whole: `score` needs it back, now or for a later rescore. */
export interface StudyResponse {
  readonly skipped: boolean;
  readonly reply: Reply;
  readonly transcript: Fields;
}

/** A settled case. Its outcome is the study's verdict, which leaves out scorers that did not apply. */
export interface StudyResult {
  readonly outcome: Outcome;
  readonly reply: Reply;
  readonly scores: readonly Score[];
  readonly error?: string;
  readonly prompt?: readonly Message[];
  readonly expected?: unknown;
}

type Told = Partial<Transcript>;

function replyOf({ final_response, tool_calls, usage, timing }: Told, elapsedMs: number): Reply {
  const firstTokenMs = timing?.time_to_first_token_ms;
  return {
    text: final_response ?? "",
    latencyMs: timing?.duration_ms || elapsedMs,
    ...(typeof firstTokenMs === "number" && { firstTokenMs }),
    // A transcript's summary names the tools and not their arguments.
    ...(tool_calls?.length ? { toolCalls: tool_calls.map((name) => ({ name, arguments: "" })) } : {}),
    ...(usage && {
      usage: { inputTokens: usage.input_tokens ?? 0, outputTokens: usage.output_tokens ?? 0 },
      costUsd: usage.cost_usd ?? 0,
    }),
  };
}

/** A transcript's error that deserves another attempt. Phrases decide only where the study gave no kind. */
function transientFailure({ error, error_kind }: Told): CallFailure | undefined {
  if (!error || error_kind === "subject") return undefined;
  const failure = classifyText(error, error_kind === "infra");
  return failure.kind === "subject" ? undefined : failure;
}

export function toResponse(executed: Executed, elapsedMs: number): E.Either<CallFailure, StudyResponse> {
  const transcript: Told = executed.transcript ?? {};
  const failure = executed.skipped ? undefined : transientFailure(transcript);
  if (failure !== undefined) return E.left(failure);
  return E.right({ skipped: executed.skipped === true, reply: replyOf(transcript, elapsedMs), transcript });
}

function toScore({ scorer, pass, value, reason, na }: WireScore): Score {
  const verdict = na
    ? ({ outcome: "unscored", value: null } as const)
    : ({ outcome: pass ? "passed" : "failed", value: value ?? (pass ? 1 : 0) } as const);
  return { scorer, ...verdict, ...(reason && { reason }) };
}

function verdictOf({ skipped, passed, scores, transcript }: Scored): Pick<StudyResult, "outcome" | "error"> {
  if (skipped) return { outcome: "skipped" };
  if (transcript?.error) return { outcome: "failed", error: transcript.error };
  if (scores?.length && scores.every(({ na }) => na))
    return { outcome: "errored", error: "None of the study's scorers could run." };
  return { outcome: passed ? "passed" : "failed" };
}

export function toResult(scored: Scored, elapsedMs: number): E.Either<CallFailure, StudyResult> {
  const { scores, input, expected } = scored;
  const settled = ({ reply }: StudyResponse): StudyResult => ({
    ...verdictOf(scored),
    reply,
    scores: (scores ?? []).map(toScore),
    ...(input?.length ? { prompt: input.map((content) => ({ role: "user", content })) } : {}),
    ...(expected !== undefined && expected !== null && { expected }),
  });
  return E.map(settled)(toResponse(scored, elapsedMs));
}
