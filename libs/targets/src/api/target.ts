import { messageOf } from "@tenure/contracts";
import type { Answer, Call, CallFailure, Target } from "@tenure/evals/calls";
import { type ApiTarget, fillParams, namesIn } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";
import { baseUrlOf } from "../address.ts";
import { CANCELLED, DEFAULT_TIMEOUT_MS } from "../limits.ts";
import { type Environment, redactor } from "../secrets.ts";
import { anthropic } from "./anthropic.ts";
import { connect } from "./connection.ts";
import { credentialsOf } from "./credentials.ts";
import type { RequestBody } from "./dialect.ts";
import { Draft } from "./draft.ts";
import { assumedHabits, lessonOf } from "./habits.ts";
import { openai } from "./openai.ts";
import { proxyFor } from "./proxy.ts";
import { responseReader } from "./response.ts";

const DIALECTS = { openai, anthropic };

/** Long, because a reasoning model may think in silence after its first chunk. */
const DEFAULT_IDLE_TIMEOUT_MS = 5 * 60_000;

const snakeCase = (name: string): string => name.replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Gives a call's parameters under their names on the wire, working them out once unless they follow an axis. */
function wireParams({ params, tools }: ApiTarget): (call: Call) => RequestBody {
  const fill = (call: Call): RequestBody => ({
    tools: tools?.length ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    ...Object.fromEntries(Object.entries(fillParams(params, call)).map(([name, value]) => [snakeCase(name), value])),
  });
  if (namesIn(params).length > 0) return fill;
  const fixed = fill({ messages: [], fields: {}, params: {} });
  return () => fixed;
}

const unsendable = (thrown: unknown): CallFailure => ({
  kind: "subject",
  message: `The prompt cannot be put into this API's form: ${messageOf(thrown)}`,
});

export async function openApi(spec: ApiTarget, env: Environment, port: number | undefined): Promise<Target> {
  const dialect = DIALECTS[spec.api];
  const url = baseUrlOf(spec, port);
  const { key, headers, secrets } = credentialsOf(spec, env);
  const redact = redactor(env, secrets);
  const paramsOf = wireParams(spec);
  const connection = await connect({
    url,
    proxy: proxyFor(url, env),
    headers: { "content-type": "application/json", "user-agent": "tenure", ...dialect.headers(key), ...headers },
    timeoutMs: spec.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    idleTimeoutMs: spec.idleTimeoutMs ?? DEFAULT_IDLE_TIMEOUT_MS,
  });
  let habits = assumedHabits(spec, url, dialect);

  async function ask(call: Call, signal: AbortSignal): Promise<E.Either<CallFailure, Answer>> {
    if (signal.aborted) return E.left(CANCELLED);
    const sent = habits;
    const request = { model: spec.model, messages: call.messages, params: paramsOf(call), seed: call.seed };
    const body = E.tryCatch(() => JSON.stringify(dialect.request(request, sent)), unsendable);
    if (E.isLeft(body)) return redact.result(body);
    const draft = new Draft();
    const result = await connection.post({
      path: sent.path,
      body: body.right,
      signal,
      read: (response) => responseReader({ response, dialect, draft, price: spec.price }),
    });
    const lesson = E.isLeft(result) ? lessonOf(sent, result.left) : undefined;
    if (lesson === undefined) return redact.result(result);
    habits = { ...habits, ...lesson };
    return ask(call, signal);
  }

  return { call: (call, signal) => () => ask(call, signal), close: async () => connection.close() };
}
