import { Count } from "@tenure/contracts";
import type { Answer, Call, CallFailure } from "@tenure/evals/calls";
import { asDocument, likeliest } from "@tenure/evals/prompts";
import type { ApiTarget } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";
import { choiceOf, completions } from "./completions.ts";
import type { RequestBody } from "./dialect.ts";
import { Draft } from "./draft.ts";
import { lacksEndpoint } from "./quirks.ts";

type Result<A> = E.Either<CallFailure, A>;

/** Sends one request, and hands its JSON to `read`. */
export type Post = (
  request: { readonly path: string; readonly body: RequestBody; read(body: unknown): void },
  draft: Draft,
  signal: AbortSignal,
) => Promise<Result<Answer>>;

const cannotEcho = (evidence: string): CallFailure => ({
  kind: "fatal",
  message: `This server gives no log-probabilities of the prompt, which \`continuations\` needs: ${evidence} vLLM and SGLang give them, and llama.cpp and Ollama do not. For a built-in benchmark, run its form NAME-generative.`,
});

/** Whitespace at the context's end moves to the continuations, because a token begins with its space. */
function split({ messages, continuations = [] }: Call): { context: string; texts: string[] } {
  const whole = asDocument(messages);
  return { context: whole.trimEnd(), texts: continuations.map((text) => whole + (/^\s/.test(text) ? "" : " ") + text) };
}

/** Asks a completions API how likely each continuation is, by having it echo the prompt with log-probabilities. */
export function likelihoodCaller(
  { model, price }: ApiTarget,
  url: URL,
  post: Post,
): (call: Call, signal: AbortSignal) => Promise<Result<Answer>> {
  const base = url.pathname.replace(/(\/chat)?(\/completions)?\/*$/, "");
  const path = completions.endpoint(base || "/v1") + url.search;
  let hasTokenizer = true;

  /** The server's own tokens, with no BOS, or nothing where it has no `/tokenize` like vLLM's. */
  async function tokenize(prompt: string, signal: AbortSignal): Promise<Result<number[] | undefined>> {
    if (!hasTokenizer) return E.right(undefined);
    let tokens: unknown;
    const read = (body: unknown): void => {
      tokens = (body as { tokens?: unknown }).tokens;
    };
    const body = { model, prompt, add_special_tokens: false };
    const result = await post({ path: `${base.replace(/\/v1$/, "")}/tokenize`, body, read }, new Draft(), signal);
    if (Array.isArray(tokens) && tokens.length > 0 && tokens.every(Count.is)) return E.right(tokens);
    // A server that is merely busy or down must not be measured in another way for that.
    if (E.isLeft(result) && !lacksEndpoint(result.left)) return result;
    hasTokenizer = false;
    return E.right(undefined);
  }

  /** The log-probability of each token of the prompt. The first may be null. */
  async function echo(
    prompt: string | number[],
    draft: Draft,
    signal: AbortSignal,
  ): Promise<Result<{ answer: Answer; entries: unknown[] }>> {
    let entries: unknown[] = [];
    function read(body: unknown): void {
      completions.readEvent(body, draft);
      const all = choiceOf(body)?.logprobs?.token_logprobs ?? [];
      const { usage } = body as { usage?: { prompt_tokens?: number } };
      const length = Array.isArray(prompt) ? prompt.length : (usage?.prompt_tokens ?? 0);
      // The last entry is of the one token that was generated.
      entries = all.length === length && length > 1 ? [...all] : all.slice(0, -1);
      if (Array.isArray(prompt) && entries.length !== length) entries = [];
    }
    const body = { model, prompt, echo: true, logprobs: 1, max_tokens: 1, temperature: 0, seed: 1234 };
    const result = await post({ path, body, read }, draft, signal);
    draft.resume();
    if (E.isLeft(result))
      return /^HTTP [45]\d\d\b.*\b(echo|logprobs)\b/is.test(result.left.message)
        ? E.left(cannotEcho(result.left.message))
        : result;
    return entries.length > 0 ? E.right({ answer: result.right, entries }) : E.left(cannotEcho("it ignored `echo`."));
  }

  async function measure(call: Call, draft: Draft, signal: AbortSignal): Promise<Result<Answer>> {
    const { context, texts } = split(call);
    const tokens = await tokenize(context, signal);
    if (E.isLeft(tokens)) return tokens;
    // Without a tokenizer, an echo of the context alone tells where the continuations begin.
    const alone = tokens.right ? undefined : await echo(context, draft, signal);
    if (alone && E.isLeft(alone)) return alone;
    const start = (tokens.right ?? alone?.right.entries ?? []).length;
    const logLikelihoods: number[] = [];
    let allowances: Answer["allowances"];
    for (const text of texts) {
      const joint = tokens.right ? await tokenize(text, signal) : E.right(undefined);
      if (E.isLeft(joint)) return joint;
      const echoed = await echo(
        tokens.right && joint.right ? [...tokens.right, ...joint.right.slice(start)] : text,
        draft,
        signal,
      );
      if (E.isLeft(echoed)) return echoed;
      const own = echoed.right.entries.slice(start);
      if (own.length === 0) return E.left({ kind: "subject", message: "A continuation has no token of its own." });
      if (!own.every((entry): entry is number => Number.isFinite(entry)))
        return E.left(cannotEcho("some of them were not numbers."));
      logLikelihoods.push(own.reduce((sum, entry) => sum + entry));
      allowances = echoed.right.answer.allowances;
    }
    const text = call.continuations?.[likeliest(logLikelihoods)] ?? "";
    return E.right({ reply: { ...draft.toReply(price, false), text, logLikelihoods }, allowances });
  }

  return async (call, signal) => {
    const draft = new Draft();
    return E.mapLeft((failure: CallFailure) => ({ ...failure, ...draft.spent(price) }))(
      await measure(call, draft, signal),
    );
  };
}
