import type { Dialect } from "./dialect.ts";
import type { Draft } from "./draft.ts";

interface WireToolCall {
  readonly index?: number;
  readonly id?: string;
  readonly function?: { readonly name?: unknown; readonly arguments?: unknown };
}

interface WireMessage {
  readonly content?: string | readonly { readonly text?: unknown }[];
  readonly refusal?: unknown;
  readonly reasoning?: unknown;
  readonly reasoning_content?: unknown;
  readonly tool_calls?: readonly WireToolCall[];
}

interface WireCompletion {
  readonly choices?: readonly {
    readonly index?: number;
    readonly message?: WireMessage;
    readonly delta?: WireMessage;
    readonly finish_reason?: unknown;
  }[];
  readonly usage?: {
    readonly prompt_tokens: number;
    readonly completion_tokens?: unknown;
    readonly prompt_tokens_details?: { readonly cached_tokens?: number; readonly cache_write_tokens?: number };
    /** Gateways such as OpenRouter say what they charged. */
    readonly cost?: unknown;
  };
}

function readText({ content, refusal, reasoning, reasoning_content }: WireMessage, draft: Draft): void {
  draft.noteOutput(reasoning || reasoning_content);
  if (Array.isArray(content)) for (const part of content) draft.addText(part.text);
  else draft.addText(content || refusal);
}

function readUsage({ usage }: WireCompletion, draft: Draft): void {
  if (!usage) return;
  const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
  const cacheWrite = usage.prompt_tokens_details?.cache_write_tokens ?? 0;
  draft.count("input", usage.prompt_tokens - cacheRead - cacheWrite);
  draft.count("cacheRead", cacheRead);
  draft.count("cacheWrite", cacheWrite);
  draft.count("output", usage.completion_tokens);
  draft.bill(usage.cost);
}

export const openai: Dialect = {
  endpoint: (basePath) => `${basePath.replace(/\/chat\/completions$/, "")}/chat/completions`,

  headers: (key): Record<string, string> => (key === undefined ? {} : { authorization: `Bearer ${key}` }),

  request: ({ model, messages, params: { max_tokens, ...params }, seed }, { stream, streamUsage, capField }) => ({
    model,
    messages,
    [capField]: max_tokens,
    stream_options: stream && streamUsage ? { include_usage: true } : undefined,
    ...params,
    seed: seed ?? params.seed,
    stream,
  }),

  readWhole(body, draft) {
    const completion = body as WireCompletion;
    const choice = completion.choices?.[0];
    if (!choice?.message) throw new Error("it has no choice with a message");
    readText(choice.message, draft);
    for (const [index, call] of (choice.message.tool_calls ?? []).entries()) {
      draft.addToolCall(index, call.id, call.function?.name, call.function?.arguments);
    }
    draft.finish(choice.finish_reason);
    readUsage(completion, draft);
  },

  readEvent(event, draft) {
    const chunk = event as WireCompletion;
    const choice = chunk.choices?.find(({ index }) => !index);
    if (choice?.delta) readText(choice.delta, draft);
    for (const call of choice?.delta?.tool_calls ?? []) {
      draft.addToolCall(call.index, call.id, call.function?.name, call.function?.arguments);
    }
    draft.finish(choice?.finish_reason);
    readUsage(chunk, draft);
  },
};
