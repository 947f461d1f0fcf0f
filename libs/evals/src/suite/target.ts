import { Amount, Needs, oneOf, PositiveCount, Strings, since, struct } from "@tenure/contracts";
import * as t from "io-ts";
import { Tool } from "../calls/call.ts";
import { AxisValue, Fields } from "./values.ts";

/** USD per million tokens. Input that is read from or written to a cache costs `input` unless it has its own price. */
export const Price = struct(
  { input: Amount, output: Amount },
  { cacheRead: Amount, cacheWrite: Amount, cacheWriteHour: Amount },
);
export type Price = t.TypeOf<typeof Price>;

/** Those above `min` are pre-emptible. */
export const Replicas = t.type({ min: PositiveCount, max: PositiveCount });
export type Replicas = t.TypeOf<typeof Replicas>;

/** A model server that Tenure starts under a claim, in the suite's folder. `{{port}}` in `command` is its port. */
export const Serve = struct(
  {
    needs: Needs,
    command: Strings,
    /** The path that answers 200 once the server is ready. */
    ready: t.string,
    readyTimeoutMs: Amount,
  },
  { replicas: Replicas },
);
export type Serve = t.TypeOf<typeof Serve>;

/** An export of a JavaScript file, whose path is absolute. */
export const moduleExport = { path: t.string, export: t.string };

const shared = {
  /** The concurrency bucket. Targets without one share a bucket. */
  provider: t.string,
  /** The deadline of one call. */
  timeoutMs: Amount,
  price: Price,
  /** A missing key skips it, and the run can still be complete. */
  optional: t.boolean,
  /** Sent with each call. Their text may hold templates over the axes: see `fillParams`. */
  params: Fields,
  /** In a variant of a target that follows axes: the values whose cases it answers. */
  when: t.record(t.string, AxisValue),
};

export const ApiTarget = struct(
  {
    kind: t.literal("api"),
    name: t.string,
    api: t.union([oneOf("openai", "anthropic"), since(2, oneOf("openai-completions", "openai-responses"))]),
    model: t.string,
    /** Has no final slash. With `serve`, it holds `{{port}}`. */
    baseUrl: t.string,
  },
  {
    ...shared,
    /** The name of the variable that holds the key. Without it, no key is sent. */
    apiKeyEnv: t.string,
    /** For each further header, the name of the variable that holds its value. */
    headersEnv: t.record(t.string, t.string),
    serve: Serve,
    tools: t.readonlyArray(Tool),
    stream: t.boolean,
    /** The longest silence within a response. */
    idleTimeoutMs: Amount,
    /** The request field that carries `params.maxTokens`, where the usual choice is wrong. */
    maxTokensField: oneOf("max_tokens", "max_completion_tokens"),
  },
);
export type ApiTarget = t.TypeOf<typeof ApiTarget>;

/** It runs in the suite's folder. A command written as one string is pinned as `sh -c STRING`. */
export const CommandTarget = struct(
  { kind: t.literal("command"), name: t.string, command: Strings },
  {
    ...shared,
    /** What the program reads and writes: by default the prompt's and the response's text. */
    input: oneOf("text", "json"),
    output: oneOf("text", "json"),
  },
);
export type CommandTarget = t.TypeOf<typeof CommandTarget>;

export const ModuleTarget = struct({ kind: t.literal("module"), name: t.string, ...moduleExport }, shared);
export type ModuleTarget = t.TypeOf<typeof ModuleTarget>;

/** Its responses are already in the dataset, at `fieldAt(row, field)`. */
export const RecordedTarget = struct({ kind: t.literal("recorded"), name: t.string, field: t.string }, shared);
export type RecordedTarget = t.TypeOf<typeof RecordedTarget>;

export const TargetSpec = t.union([ApiTarget, CommandTarget, ModuleTarget, RecordedTarget]);
export type TargetSpec = t.TypeOf<typeof TargetSpec>;

/** Whether this variant of a target answers the cases with these axis values. */
export const answers = ({ when = {} }: Pick<TargetSpec, "when">, params: Fields): boolean =>
  Object.entries(when).every(([axis, value]) => params[axis] === value);
