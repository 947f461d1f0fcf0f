import type { CallFailure } from "@tenure/evals/calls";
import type { ApiTarget } from "@tenure/evals/suite";
import type { Dialect, Quirks } from "./dialect.ts";

/** Their reasoning models refuse `max_tokens`. Every other server knows it, and Ollama heeds nothing else. */
const WANTS_MAX_COMPLETION_TOKENS = /(^|\.)(api\.openai\.com|openai\.azure\.com)$/;

export const assumedQuirks = (spec: ApiTarget, url: URL, dialect: Dialect): Quirks => ({
  path: dialect.endpoint(url.pathname.replace(/\/+$/, "")) + url.search,
  stream: spec.stream ?? true,
  streamUsage: true,
  ollama: "unknown",
  capField:
    spec.maxTokensField ?? (WANTS_MAX_COMPLETION_TOKENS.test(url.hostname) ? "max_completion_tokens" : "max_tokens"),
});

const COMPATIBLE_ENDPOINT = /\/v1\/(chat\/completions|messages)(?=\?|$)/;

export const pathOf = ({ path, ollama }: Quirks): string =>
  ollama === "direct" ? path.replace(COMPATIBLE_ENDPOINT, "/api/chat") : path;

/** What to change once an answer has shown that the server is Ollama. */
export const correctionForOllama = ({ path }: Quirks): Partial<Quirks> => ({
  ollama: COMPATIBLE_ENDPOINT.test(path) ? "direct" : "hidden",
});

/**
 * What to change when a server refuses the form of a request and not its content. Each quirk changes one way
 * only, so a call is sent again a bounded number of times.
 */
export function correctionFor(sent: Quirks, { message }: CallFailure): Partial<Quirks> | undefined {
  if (sent.ollama === "direct") return /^HTTP 40[1345]\b/.test(message) ? { ollama: "hidden" } : undefined;
  if (/^HTTP 40[45]\b/.test(message) && /^\/(chat\/|completions|responses)/.test(sent.path))
    return { path: `/v1${sent.path}` };
  if (!/^HTTP (400|422)\b/.test(message)) return undefined;
  if (sent.capField === "max_tokens" && /use \W?max_completion_tokens/i.test(message)) {
    return { capField: "max_completion_tokens" };
  }
  if (sent.stream && sent.streamUsage && message.includes("stream_options")) return { streamUsage: false };
  return undefined;
}

/** The server does not know such a request, as opposed to being busy or down. */
export const lacksEndpoint = ({ message }: CallFailure): boolean =>
  /^HTTP (3\d\d|40[0-5]|422|501)\b|not a completion/.test(message);
