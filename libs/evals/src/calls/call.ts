import { Amount, Count, content, ERASED, Id, struct } from "@tenure/contracts";
import type { TaskEither } from "fp-ts/lib/TaskEither.js";
import * as t from "io-ts";

/** A chat message in OpenAI's shape. Other fields, such as `name` or `tool_call_id`, pass through. */
export const Message = t.type({ role: t.string, content: t.union([t.string, t.UnknownArray, t.null]) });
export type Message = t.TypeOf<typeof Message>;

/** A function that the model may call. `parameters` is a JSON Schema. */
export const Tool = struct(
  { name: t.string },
  { description: t.string, parameters: t.UnknownRecord, strict: t.boolean },
);
export type Tool = t.TypeOf<typeof Tool>;

/** In a turn of an agent: the fields that the server wants back with the next call, such as ids and signed reasoning. */
const Wire = t.UnknownRecord;

/** `arguments` is the model's own text, which need not be valid JSON. */
export const ToolCall = struct({ name: t.string, arguments: t.string }, { wire: Wire });
export type ToolCall = t.TypeOf<typeof ToolCall>;

/** `inputTokens` and `outputTokens` are all that is billed. The others are parts of those, and left out when zero. */
export const Usage = struct(
  { inputTokens: Count, outputTokens: Count },
  {
    /** Input read from the provider's cache. */
    cachedTokens: Count,
    /** Input written to that cache, for however long. */
    cacheWriteTokens: Count,
    /** The part of `cacheWriteTokens` that is kept for an hour, which costs more. */
    cacheWriteHourTokens: Count,
    /** Output spent on reasoning, shown or not. */
    reasoningTokens: Count,
  },
);
export type Usage = t.TypeOf<typeof Usage>;

export const Reply = struct(
  { text: content(t.string, ""), latencyMs: Amount },
  {
    /** What the model thought before it answered. It is never scored. */
    reasoning: content(t.string),
    /** The model or its provider's filter declined to answer. `text` holds the refusal's words, if it had any. */
    refused: t.boolean,
    toolCalls: content(t.readonlyArray(ToolCall)),
    usage: Usage,
    costUsd: Amount,
    firstTokenMs: Amount,
    finishReason: t.string,
    /** Of each of the call's continuations. `text` is then the likeliest one. */
    logLikelihoods: t.readonlyArray(t.number),
    /** The conversation that a command or a function says it had. */
    transcript: content(t.readonlyArray(Message)),
    wire: content(Wire),
  },
);
export type Reply = t.TypeOf<typeof Reply>;

export const provenance = {
  /** The hash of the request, by which a later run can reuse its reply. */
  request: content(t.string),
  /** The run and the case that made the call, if this one did not. */
  reusedFrom: t.type({ run: Id, key: content(t.string, ERASED) }),
};

/** One request and its reply. */
export const Exchange = struct({ reply: Reply }, provenance);
export type Exchange = t.TypeOf<typeof Exchange>;

/** One call of a conversation. `answers` are its tools' results so far, or the user's next message. */
export const Turn = struct({ reply: Reply, answers: content(t.readonlyArray(Message), []) }, provenance);
export type Turn = t.TypeOf<typeof Turn>;

/** One case, as a target sees it. */
export interface Call {
  readonly messages: readonly Message[];
  /** The dataset's row. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** This case's value on each axis. */
  readonly params: Readonly<Record<string, unknown>>;
  readonly seed?: number | undefined;
  /** The eval's own `params`, which go over the target's. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** The eval's `completionParams`. */
  readonly completionSettings?: Readonly<Record<string, unknown>>;
  /** Asks how likely each of these is after the messages, and for no response. */
  readonly continuations?: readonly string[];
  /** The tools that Tenure will run for the target. */
  readonly tools?: readonly Tool[] | undefined;
  /** What the user will say after each answer. A target is not told. */
  readonly followUps?: readonly string[];
}

export interface CallFailure {
  /**
   * - `rate-limited`: retried, and shrinks the provider's limit.
   * - `infrastructure`: retried.
   * - `fatal`: an exhausted quota, a bad key or an unknown model. It stops the target.
   * - `subject`: the thing under test failed. The case fails and is not retried.
   */
  readonly kind: "rate-limited" | "infrastructure" | "fatal" | "subject";
  /**
   * What else the response showed:
   * - `overloaded`: the server was full, so fewer calls at once may pass.
   * - `loading`: the model is not ready yet.
   * - `rejected`: the prompt or the settings may be at fault. Other calls will tell, and `kind` is only the usual case.
   * - `denied`: likewise, but it is seldom the prompt.
   */
  readonly sign?: "overloaded" | "loading" | "rejected" | "denied" | undefined;
  /** False if the server asked that the call not be sent again. */
  readonly retryable?: boolean | undefined;
  /** Safe to record: it holds no key. */
  readonly message: string;
  /** The wait that the provider stated. */
  readonly retryAfterMs?: number | undefined;
  /** What the attempt is known to have used and cost before it failed. */
  readonly usage?: Usage | undefined;
  readonly costUsd?: number | undefined;
}

/** What a provider's headers say is left of one of its allowances. */
export interface Allowance {
  readonly of: "requests" | "tokens";
  readonly limit?: number | undefined;
  readonly remaining: number;
  readonly fullInMs?: number | undefined;
}

export interface Answer {
  readonly reply: Reply;
  readonly allowances?: readonly Allowance[] | undefined;
}

/** The deadline of one call. */
export const DEFAULT_TIMEOUT_MS = 10 * 60_000;

/** Something under test, or a judge. It makes one attempt per call, under its own deadline; retries are the executor's. */
export interface Target {
  call(call: Call, signal: AbortSignal): TaskEither<CallFailure, Answer>;
  close(): Promise<void>;
}
