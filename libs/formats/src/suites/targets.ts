import { resolve } from "node:path";
import type { Tool } from "@tenure/evals/calls";
import type { ApiTarget, Replicas, Serve, TargetSpec } from "@tenure/evals/suite";
import { isFields, namesIn } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";
import { NeedsFile } from "../documents/needs.ts";
import {
  about,
  branch,
  Command,
  convert,
  Duration,
  defined,
  Flag,
  Json,
  JsonObject,
  keyedBy,
  listOf,
  mapping,
  Name,
  Numeral,
  numeric,
  Quantity,
  type Read,
  type Reader,
  recordBy,
  recordOf,
  refine,
  shorthand,
  Text,
  titled,
  word,
} from "../documents/readers.ts";
import { LIMITS } from "../limits.ts";

const OPENAI = { baseUrl: "https://api.openai.com/v1", apiKeyEnv: "OPENAI_API_KEY" };
const HOSTED = {
  openai: OPENAI,
  "openai-completions": OPENAI,
  "openai-responses": OPENAI,
  anthropic: { baseUrl: "https://api.anthropic.com/v1", apiKeyEnv: "ANTHROPIC_API_KEY" },
};
const SERVED_URL = "http://127.0.0.1:{{port}}/v1";
/** Loading a large model's weights takes minutes. */
const READY_TIMEOUT_MS = 600_000;
/** The longest that a timer can wait. */
const LONGEST_TIMEOUT_MS = 24 * 86_400_000;

const Timeout = refine(Duration, (ms) =>
  ms > 0 && ms <= LONGEST_TIMEOUT_MS ? E.right(ms) : E.left("Give a time from 1ms to 24d."),
);

// Neither message repeats the value, which may be a secret.
const Variable = refine(Text, (name) =>
  /^[A-Za-z_]\w{0,99}$/.test(name)
    ? E.right(name)
    : E.left("Give the name of an environment variable, such as OPENAI_API_KEY: not its value, and without a $."),
);

const urlOf = (baseUrl: string): URL => new URL(baseUrl.replace("{{port}}", "1"));

const BaseUrl = refine(Text, (typed) => {
  const baseUrl = typed
    .trim()
    .replace(/\{\{\s*port\s*\}\}/, "{{port}}")
    .replace(/((\/chat)?\/completions|\/messages|\/responses)?\/?$/, "");
  const url = E.tryCatch(() => urlOf(baseUrl), String);
  if (E.isLeft(url) || !/^https?:$/.test(url.right.protocol))
    return E.left("Give a URL such as http://localhost:8000/v1.");
  const { username, password, searchParams } = url.right;
  return username || password || [...searchParams.keys()].some((name) => /key|token|secret/i.test(name))
    ? E.left("The URL is recorded in the log, so it may hold no credentials. Use `apiKeyEnv` or `headersEnv`.")
    : E.right(baseUrl);
});

const ReplicaCount = numeric(
  `a whole number from 1 to ${LIMITS.replicas}`,
  (count) => Number.isInteger(count) && count >= 1 && count <= LIMITS.replicas,
);

const ReplicasFile: Reader<Replicas> = branch(
  (input) => isFields(input) && !(input instanceof Numeral),
  refine(mapping({ max: ReplicaCount }, { min: ReplicaCount }), ({ min = 1, max }) =>
    min <= max
      ? E.right({ min, max })
      : E.left(`\`min\` is ${min}, which is above \`max\`. Lower it, or raise \`max\`.`),
  ),
  convert(ReplicaCount, (count) => ({ min: count, max: count })),
);

const ServeFile: Reader<Serve> = convert(
  mapping(
    { command: about(Command, "Starts the server. `{{port}}` is the port that it must listen on.") },
    {
      needs: about(NeedsFile, "The units to claim for it."),
      ready: about(Text, "The path that answers 200 once the server is ready. Default: `/health`."),
      readyTimeout: about(Timeout, "How long it may take to be ready. Default: `10m`."),
      replicas: about(
        ReplicasFile,
        "How many servers share the cases: a number, or `{ min, max }`. Those above `min` are pre-emptible. Default: 1.",
      ),
    },
  ),
  ({ command, needs = {}, ready = "/health", readyTimeout = READY_TIMEOUT_MS, replicas }) => ({
    needs,
    command: command.map((part) => part.replace(/\{\{\s*(port|host)\s*\}\}/g, "{{$1}}")),
    ready: ready.replace(/^\/?/, "/"),
    readyTimeoutMs: readyTimeout,
    ...(replicas && { replicas }),
  }),
);

const PlainTool = mapping({ name: Name }, { description: Text, parameters: JsonObject, strict: Flag });
/** Also as OpenAI writes it. */
const ToolFile: Reader<Tool> = branch(
  (input) => isFields(input) && "function" in input,
  convert(mapping({ function: PlainTool }, { type: word("function") }), (wrapped) => wrapped.function),
  PlainTool,
);

const PARAMS = 'Sent with each call. `temperature: "{{heat}}"` follows the axis `heat`.';
const TargetName = about(Name, "What reports call it.");

const shared = {
  provider: about(Name, "Its concurrency bucket. Default: an API's host and port."),
  timeout: about(Timeout, "The deadline of one attempt, from the request to the last byte. Default: `10m`."),
  price: about(
    titled(
      "Price",
      mapping(
        {
          input: about(Quantity, "USD per million input tokens."),
          output: about(Quantity, "USD per million output tokens, reasoning included."),
        },
        {
          cacheRead: about(Quantity, "For input read from a cache. Default: `input`."),
          cacheWrite: about(Quantity, "For input written to a cache. Default: `input`."),
          cacheWriteHour: about(Quantity, "For input cached for an hour. Default: `cacheWrite`."),
        },
      ),
    ),
    "What its tokens cost.",
  ),
  optional: about(Flag, "If its key is unset, skip it, and let the run be complete."),
  params: about(JsonObject, PARAMS),
};

const NUMERIC_PARAM = /^(temperature|seed|(top|min)_?[pk]|max_?(completion_?)?tokens|(frequency|presence)_?penalty)$/i;
const AnyNumber = numeric("a number", () => true);
const NumericParam = branch((input) => input === null || namesIn(input).length > 0, Json, AnyNumber);

/** Parameters pass through as written, but a server would fail every case over a temperature that is text. */
export const ApiParams = recordBy((name) => (NUMERIC_PARAM.test(name) ? NumericParam : Json));

const ApiFile = mapping(
  {
    name: TargetName,
    api: about(
      word("openai", "openai-completions", "openai-responses", "anthropic"),
      "The API that the server speaks.",
    ),
    model: about(Name, "The server's name for the model."),
  },
  {
    ...shared,
    params: about(ApiParams, PARAMS),
    baseUrl: about(BaseUrl, "Where calls go. Default: the vendor's address."),
    apiKeyEnv: about(
      Variable,
      "The variable that holds the key. Default: the vendor's, but none with `baseUrl` or `serve`.",
    ),
    headersEnv: about(recordOf(Variable), "Further headers, each with the variable that holds its value."),
    serve: about(titled("Serve", ServeFile), "Has Tenure start the server, on claimed GPUs."),
    tools: about(listOf(ToolFile), "Functions that the model may call: `name`, `description`, `parameters`."),
    stream: about(Flag, "Streaming gives the time to the first token. Default: `true`."),
    idleTimeout: about(Timeout, "The longest silence once a response has begun. Default: `5m`."),
    maxTokensField: about(
      word("max_tokens", "max_completion_tokens"),
      "The request field for `params.maxTokens`, where the usual one is wrong.",
    ),
  },
);

function apiTarget({ timeout, idleTimeout, ...given }: Read<typeof ApiFile>): E.Either<string, ApiTarget> {
  // The usual key goes only to the provider's own address.
  const defaults = given.serve
    ? { baseUrl: SERVED_URL }
    : given.baseUrl
      ? { baseUrl: given.baseUrl }
      : HOSTED[given.api];
  const target = { ...defaults, ...given };
  if (!given.serve && target.baseUrl.includes("{{port}}")) return E.left("Only a target with `serve` has a {{port}}.");
  if ((given.serve?.replicas?.max ?? 1) > 1 && !target.baseUrl.includes("{{port}}"))
    return E.left("Each replica needs a port of its own. Write {{port}} in `command`, and in `baseUrl` too.");
  const provider = given.provider ?? (given.serve ? given.name : urlOf(target.baseUrl).host);
  return E.right(defined({ kind: "api", ...target, provider, timeoutMs: timeout, idleTimeoutMs: idleTimeout }));
}

export const PathIn = (folder: string): Reader<string> => convert(Text, (path) => resolve(folder, path));

export function targetFile(folder: string): Reader<TargetSpec> {
  const Channel = word("text", "json");
  const Module = shorthand("path", mapping({ path: PathIn(folder) }, { export: Name }));
  const Recorded = shorthand("field", mapping({ field: Name }, {}));
  return titled(
    "Target",
    keyedBy<TargetSpec>({
      api: refine(ApiFile, apiTarget),
      command: convert(
        mapping(
          { name: TargetName, command: about(Command, "In place of `api`: a program that answers each case.") },
          {
            ...shared,
            input: about(Channel, "What the command reads: the prompt's text, or the case as JSON. Default: `text`."),
            output: about(Channel, "What the command writes. Default: `text`."),
          },
        ),
        ({ timeout, ...given }) => defined({ kind: "command", ...given, timeoutMs: timeout }),
      ),
      module: convert(
        mapping(
          { name: TargetName, module: about(Module, "In place of `api`: a JavaScript file, or `{ path, export }`.") },
          shared,
        ),
        ({ timeout, module, ...given }) =>
          defined({ kind: "module", ...given, export: "default", ...module, timeoutMs: timeout }),
      ),
      recorded: convert(
        mapping(
          {
            name: TargetName,
            recorded: about(Recorded, "In place of `api`: the dataset's field that holds the response."),
          },
          shared,
        ),
        ({ timeout, recorded, ...given }) => defined({ kind: "recorded", ...given, ...recorded, timeoutMs: timeout }),
      ),
    }),
  );
}
