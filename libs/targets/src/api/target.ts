import { messageOf, TenureError } from "@tenure/contracts";
import type { Answer, Call, CallFailure, Message, Target, Tool } from "@tenure/evals/calls";
import { type ApiTarget, type Fields, fillParams, isFields, namesIn } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";
import { baseUrlOf } from "../address.ts";
import { DEFAULT_TIMEOUT_MS } from "../limits.ts";
import { type Environment, redactor } from "../secrets.ts";
import { callerTls } from "../serve/tls.ts";
import { anthropic } from "./anthropic.ts";
import { completions } from "./completions.ts";
import { connect } from "./connection.ts";
import { credentialsOf } from "./credentials.ts";
import type { ChatRequest, Quirks, RequestBody } from "./dialect.ts";
import { Draft } from "./draft.ts";
import { likelihoodCaller, type Post } from "./likelihood.ts";
import { ollama } from "./ollama.ts";
import { openai } from "./openai.ts";
import { responses } from "./openai-responses.ts";
import { proxyFor } from "./proxy.ts";
import { assumedQuirks, correctionFor, correctionForOllama, lacksEndpoint, pathOf } from "./quirks.ts";
import { responseReader } from "./response.ts";
import { ChatTemplate, type Query } from "./template.ts";

type Result = E.Either<CallFailure, Answer>;

const DIALECTS = { openai, "openai-completions": completions, "openai-responses": responses, anthropic };

/** Long, because a reasoning model may think in silence after its first chunk. */
const DEFAULT_IDLE_TIMEOUT_MS = 5 * 60_000;

const snakeCase = (name: string): string => name.replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

const wireName = (name: string): string => snakeCase(name).replace(/^max_completion_tokens$/, "max_tokens");

/** Gives a call's parameters under their names on the wire, working them out once unless they follow an axis or the eval. */
function wireParams({ api, params, tools = [] }: ApiTarget): (call: Call) => RequestBody {
  const ownOf = ({ settings, completionSettings }: Call): Call["settings"] =>
    api === "openai-completions" && completionSettings ? { ...settings, ...completionSettings } : settings;
  // The target's own definition of a tool replaces the eval's.
  const offered = ({ tools: run = [] }: Call): Tool[] => [
    ...new Map([...run, ...tools].map((tool) => [tool.name, tool])).values(),
  ];
  const fill = (call: Call): RequestBody => ({
    tools:
      call.tools || tools.length > 0 ? offered(call).map((tool) => ({ type: "function", function: tool })) : undefined,
    ...Object.fromEntries(
      Object.entries(fillParams(params, { ...call, settings: ownOf(call) })).map(([name, value]) => [
        wireName(name),
        value,
      ]),
    ),
  });
  if (namesIn(params).length > 0) return fill;
  const fixed = fill({ messages: [], fields: {}, params: {} });
  return (call) => (ownOf(call) || call.tools ? fill(call) : fixed);
}

const unsendable = (thrown: unknown): CallFailure =>
  thrown instanceof TenureError
    ? { kind: "fatal", message: thrown.message }
    : { kind: "subject", message: `The prompt cannot be put into this API's form: ${messageOf(thrown)}` };

/** Anthropic pauses a turn in which it has run its own tools for long. */
const MOST_PAUSES = 10;

const NEVER_FINISHED: CallFailure = {
  kind: "infrastructure",
  message: `The model paused its turn more than ${MOST_PAUSES} times, and gave no final answer. Lower its tools' max_uses.`,
};

/** Ollama counts the tokens that it kept, and its contexts are multiples of 1,024 unless someone chose otherwise. */
function unlessCut(answer: Answer): E.Either<CallFailure, Answer> {
  const tokens = answer.reply.usage?.inputTokens;
  if (!tokens || tokens % 1024 !== 0) return E.right(answer);
  const message = `Ollama seems to have cut the prompt to its context of ${tokens} tokens. Raise OLLAMA_CONTEXT_LENGTH.`;
  return E.left({ kind: "subject", message });
}

export function headersOf(spec: ApiTarget, env: Environment): Record<string, string> {
  const { key, headers } = credentialsOf(spec, env);
  return { "user-agent": "tenure", ...DIALECTS[spec.api].headers(key), ...headers };
}

/** Where a target's calls go, unless the server teaches otherwise. */
export function endpointOf(spec: ApiTarget, port: number): URL {
  const url = baseUrlOf(spec, port);
  return new URL(assumedQuirks(spec, url, DIALECTS[spec.api]).path, url);
}

export async function openApi(spec: ApiTarget, env: Environment, port: number | undefined): Promise<Target> {
  const dialect = DIALECTS[spec.api];
  const url = baseUrlOf(spec, port);
  const redact = redactor(env, credentialsOf(spec, env).secrets);
  const paramsOf = wireParams(spec);
  let quirks = assumedQuirks(spec, url, dialect);
  if (namesIn(spec.params).length === 0) {
    // Refuses a setting that the API cannot take now, rather than at the first call.
    const params = paramsOf({ messages: [], fields: {}, params: {} });
    dialect.request({ model: spec.model, messages: [], params, seed: undefined }, quirks);
  }
  const connection = await connect({
    url,
    proxy: proxyFor(url, env),
    tls: callerTls(spec),
    headers: { "content-type": "application/json", ...headersOf(spec, env) },
    timeoutMs: spec.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    idleTimeoutMs: spec.idleTimeoutMs ?? DEFAULT_IDLE_TIMEOUT_MS,
  });

  const template = new ChatTemplate(spec.api);
  const requestOf = (call: Call): ChatRequest => ({
    model: spec.model,
    messages: call.messages,
    params: paramsOf(call),
    seed: call.seed,
  });

  /** One request, in the form that the server was known to want when it began. */
  async function post(call: Call, sent: Quirks, draft: Draft, signal: AbortSignal): Promise<Result> {
    const wire = sent.ollama === "direct" ? ollama : dialect;
    const body = E.tryCatch(() => JSON.stringify(wire.request(requestOf(call), sent)), unsendable);
    if (E.isLeft(body)) return body;
    return connection.post({
      path: pathOf(sent),
      body: body.right,
      signal,
      read: (response) => responseReader({ response, wire, draft, price: spec.price }),
    });
  }

  async function takeTurn(call: Call, sent: Quirks, draft: Draft, signal: AbortSignal): Promise<Result> {
    const paused: Message[] = [];
    while (paused.length <= MOST_PAUSES) {
      const result = await post({ ...call, messages: [...call.messages, ...paused] }, sent, draft, signal);
      if (E.isLeft(result) || draft.finishReason !== "pause_turn") return result;
      paused.push(draft.turn.toMessage());
      draft.resume();
    }
    return E.left(NEVER_FINISHED);
  }

  async function ask(call: Call, signal: AbortSignal): Promise<Result> {
    const sent = quirks;
    const draft = new Draft(call.tools !== undefined);
    const result = await takeTurn(call, sent, draft, signal);
    // That answer was read to its end all the same, because hanging up on calls can leave Ollama answering none.
    if (draft.isFromOllama && sent.ollama === "unknown") {
      if (quirks.ollama === "unknown") quirks = { ...quirks, ...correctionForOllama(sent) };
      return ask(call, signal);
    }
    const correction = E.isLeft(result) ? correctionFor(sent, result.left) : undefined;
    if (correction !== undefined) {
      quirks = { ...quirks, ...correction };
      return ask(call, signal);
    }
    const checked = sent.ollama === "hidden" && E.isRight(result) ? unlessCut(result.right) : result;
    if (E.isLeft(checked)) return E.left({ ...checked.left, ...draft.spent(spec.price) });
    if (!template.leavesInDoubt(checked.right.reply)) return checked;
    return E.right(await template.settle(checked.right, requestOf(call), sent, queryUntil(signal)));
  }

  const postAside: Post = ({ path, body, read }, draft, signal) => {
    const wire = { ...completions, readWhole: read };
    return connection.post({
      path,
      body: JSON.stringify(body),
      signal,
      read: (response) => responseReader({ response, wire, draft, price: spec.price }),
    });
  };
  const measure = likelihoodCaller(spec, url, postAside);

  /** It has as long as a call, because llama.cpp queues it behind the calls. */
  const queryUntil =
    (signal: AbortSignal): Query =>
    async (path, body) => {
      let found: Fields = {};
      const read = (json: unknown): void => {
        if (isFields(json)) found = json;
      };
      const result = await postAside({ path, body, read }, new Draft(), signal);
      return E.isRight(result) || lacksEndpoint(result.left) ? found : undefined;
    };

  return {
    call: (call, signal) => () => (call.continuations ? measure : ask)(call, signal).then(redact.result),
    close: async () => connection.close(),
  };
}
