import type { IncomingMessage } from "node:http";
import { messageOf } from "@tenure/contracts";
import { type Answer, allowancesOf, type CallFailure, classifyResponse } from "@tenure/evals/calls";
import type { Price } from "@tenure/evals/suite";
import { createParser } from "eventsource-parser";
import * as E from "fp-ts/lib/Either.js";
import * as J from "fp-ts/lib/Json.js";
import { LONGEST_RESPONSE, TOO_LARGE } from "../limits.ts";
import type { Wire } from "./dialect.ts";
import type { Draft } from "./draft.ts";
import type { BodyReader } from "./exchange.ts";

/** An error says what it has to say long before this. */
const LONGEST_ERROR = 64 * 1024;

/** vLLM and SGLang end a request that they gave up with `abort`, and gateways with `error`. */
const BROKEN_OFF = ["abort", "error"];

const UNFINISHED: CallFailure = {
  kind: "infrastructure",
  message: "The stream ended before the answer was complete: it gave no finish reason.",
};

export interface Reading {
  readonly response: IncomingMessage;
  readonly wire: Wire;
  readonly draft: Draft;
  readonly price: Price | undefined;
}

function refusal({ statusCode: status = 0, headers }: IncomingMessage, text: string): CallFailure {
  if (status >= 300 && status < 400) {
    const destination = headers.location?.replace(/\?.*/, "") ?? "another address";
    return {
      kind: "fatal",
      message: `HTTP ${status}: the server redirects to ${destination}. Redirects are not followed: if you trust that address, put it in baseUrl.`,
    };
  }
  const body = E.getOrElse((): unknown => pageTitle(text) ?? text.trim())(J.parse(text));
  return classifyResponse({ status, body, headers }, Date.now());
}

const pageTitle = (html: string): string | undefined => /<title>([^<]{1,200})<\/title>/i.exec(html)?.[1]?.trim();

/** Reads one JSON payload into the draft, and gives the failure if it is an error or makes no sense. */
function readPayload(reading: Reading, text: string, part: "readWhole" | "readEvent"): CallFailure | undefined {
  const payload = J.parse(text);
  if (E.isLeft(payload)) return malformed("it is not JSON", text);
  try {
    // The Responses API ends a stream with the whole response, which may hold the error.
    const { error, object, response } = payload.right as {
      error?: unknown;
      object?: unknown;
      response?: { error?: unknown };
    };
    if (error || response?.error || object === "error") {
      // A gateway's error may still say what was used.
      E.tryCatch(() => reading.wire[part](payload.right, reading.draft), messageOf);
      return refusal(reading.response, response?.error ? JSON.stringify({ error: response.error }) : text);
    }
    reading.wire[part](payload.right, reading.draft);
    return reading.draft.size > LONGEST_RESPONSE ? TOO_LARGE : undefined;
  } catch (thrown) {
    return malformed(thrown instanceof TypeError ? "it has the wrong shape" : messageOf(thrown), text);
  }
}

const malformed = (why: string, text: string): CallFailure => ({
  kind: "infrastructure",
  message: `The response is not a completion (${why}). Check api and baseUrl. It reads: ${pageTitle(text) ?? text}`,
});

function answer({ response, draft, price }: Reading, streamed: boolean): E.Either<CallFailure, Answer> {
  if (BROKEN_OFF.includes(draft.finishReason ?? "")) {
    return E.left({ kind: "infrastructure", message: `The server broke off its answer: "${draft.finishReason}".` });
  }
  return E.right({ reply: draft.toReply(price, streamed), allowances: allowancesOf(response.headers, Date.now()) });
}

function wholeBody(
  limit: number,
  end: (text: string, interruption?: CallFailure) => E.Either<CallFailure, Answer>,
): BodyReader<Answer> {
  let body = "";
  return {
    feed(text) {
      body += text;
      return body.length > limit ? "enough" : "more";
    },
    end: (interruption) => end(body, interruption),
  };
}

const jsonReader = (reading: Reading): BodyReader<Answer> =>
  wholeBody(LONGEST_RESPONSE, (text, interruption) => {
    const failure = text.length > LONGEST_RESPONSE ? TOO_LARGE : readPayload(reading, text, "readWhole");
    return failure === undefined ? answer(reading, false) : E.left(interruption ?? failure);
  });

/** Each line of JSON is given the framing of an event, so that one parser reads both kinds of stream. */
function linesAsEvents(events: BodyReader<Answer>): BodyReader<Answer> {
  events.feed("data: ");
  return { ...events, feed: (text) => events.feed(text.replaceAll("\n", "\n\ndata: ")) };
}

function streamReader(reading: Reading): BodyReader<Answer> {
  const { draft, response } = reading;
  let failure: CallFailure | undefined;
  const parser = createParser({
    maxBufferSize: LONGEST_RESPONSE,
    onEvent({ event, data }) {
      if (data === "[DONE]") draft.ended = true;
      else if (event === "error") failure ??= refusal(response, data);
      else if (data !== "") failure ??= readPayload(reading, data, "readEvent");
    },
    onError({ type, field, value = "" }) {
      if (type === "max-buffer-size-exceeded") failure ??= TOO_LARGE;
      // Older llama.cpp sends an error in a field of its own.
      else if (field === "error") failure ??= refusal(response, value);
    },
  });
  return {
    feed(text) {
      parser.feed(text);
      if (failure !== undefined) return "enough";
      if (draft.ended) return "complete";
      return draft.size > 0 ? "streaming" : "more";
    },
    end(interruption) {
      // Some servers leave out the blank line after their last event.
      if (failure === undefined && interruption === undefined) parser.feed("\n\n");
      // An answer with a finish reason is whole and paid for, whatever became of the connection afterwards.
      if (failure === undefined && draft.finishReason !== undefined) return answer(reading, true);
      return E.left(failure ?? interruption ?? UNFINISHED);
    },
  };
}

/** Goes by what the server sent, since some answer a request for a stream with plain JSON. */
export function responseReader(reading: Reading): BodyReader<Answer> {
  const { statusCode = 0, headers } = reading.response;
  if (statusCode >= 300) return wholeBody(LONGEST_ERROR, (text) => E.left(refusal(reading.response, text)));
  if (headers["content-type"]?.includes("ndjson")) return linesAsEvents(streamReader(reading));
  return headers["content-type"]?.includes("text/event-stream") ? streamReader(reading) : jsonReader(reading);
}
