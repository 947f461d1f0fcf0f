import type { Message } from "@tenure/evals/calls";
import type { Draft } from "./draft.ts";

export type RequestBody = Record<string, unknown>;

export interface ChatRequest {
  readonly model: string;
  readonly messages: readonly Message[];
  /** Named as OpenAI names them, but for `max_tokens`, which each dialect spells for its server. */
  readonly params: RequestBody;
  readonly seed: number | undefined;
}

/** What sets one server apart from others that speak the same API. */
export interface Habits {
  readonly path: string;
  readonly stream: boolean;
  readonly streamUsage: boolean;
  readonly capField: "max_tokens" | "max_completion_tokens";
}

/** One API's wire format. Its readers may throw on a payload of the wrong shape. */
export interface Dialect {
  /** The endpoint under a base URL's path, which has no final slash. */
  endpoint(basePath: string): string;
  headers(key: string | undefined): Record<string, string>;
  request(request: ChatRequest, habits: Habits): RequestBody;
  readWhole(body: unknown, draft: Draft): void;
  readEvent(event: unknown, draft: Draft): void;
}
