import { Amount, Count, oneOf, PositiveCount, Strings, since, struct } from "@tenure/contracts";
import * as t from "io-ts";
import { Message } from "../calls/index.ts";
import { Dataset } from "./dataset.ts";
import { Scorer } from "./scorer.ts";
import { TargetSpec } from "./target.ts";
import { AxisValue, Fields } from "./values.ts";

/** Text with `{{name}}` placeholders, or the source of a Jinja template. */
export const Template = t.union([t.string, t.type({ jinja: t.string })]);
export type Template = t.TypeOf<typeof Template>;

const JinjaMessage = since(2, t.type({ role: t.string, jinja: t.string }));

/** A template of a user message, or messages whose text is templates. See `buildCall`. */
export const Prompt = t.readonlyArray(t.union([t.string, Message, JinjaMessage]));
export type Prompt = t.TypeOf<typeof Prompt>;

/** Solved examples that go before each question. */
export const FewShot = struct(
  { count: PositiveCount, dataset: Dataset, pick: oneOf("first", "random"), seed: Count, as: oneOf("turns", "text") },
  {
    /** Asks an example's question, where the eval's own prompt does not. */
    prompt: Prompt,
    answer: Template,
    sameGroup: t.boolean,
    /** Each random draw takes one row more than it needs, in case one is the sample itself. */
    spare: t.boolean,
  },
);
export type FewShot = t.TypeOf<typeof FewShot>;

/** What an eval's results carry of it. */
export const evalLabels = {
  /** In place of the suite's. */
  threshold: since(2, Amount),
  /** The built-in definition that it follows. */
  benchmark: t.string,
  /** Of its definition. Results of two versions cannot be compared. */
  version: t.string,
};
export type EvalLabels = t.TypeOfPartialProps<typeof evalLabels>;

/** A JavaScript file, by its absolute path, or the command of an MCP server. */
export const ToolSource = t.union([t.type({ path: t.string }), t.type({ command: Strings })]);
export type ToolSource = t.TypeOf<typeof ToolSource>;

export const Eval = struct(
  { name: t.string, dataset: Dataset, prompt: Prompt, scorers: t.readonlyArray(Scorer) },
  {
    ...evalLabels,
    fewShot: since(2, FewShot),
    /** The field whose values divide the results into groups. */
    groupBy: since(2, t.string),
    /** Over the target's. */
    params: since(2, Fields),
    /** Over those, in a call to a completions API. */
    completionParams: since(2, Fields),
    /** Templates of the texts whose likelihoods are asked for, in place of a response. */
    continuations: since(2, Strings),
    /** Where the tools are that Tenure runs for the target. */
    toolSource: since(2, ToolSource),
    /** Templates of what the user says after each answer. */
    followUps: since(2, Strings),
    /** The most calls to the target in one case. */
    maxTurns: since(2, PositiveCount),
  },
);
export type Eval = t.TypeOf<typeof Eval>;

export const Axes = t.record(t.string, t.readonlyArray(AxisValue));
export type Axes = t.TypeOf<typeof Axes>;

/** Only what the file sets: flags override it, and the limiter knows the defaults. */
export const Concurrency = t.partial({
  global: Count,
  /** Stands in place of `global`. */
  auto: t.boolean,
  providers: t.record(t.string, Count),
  defaultPerProvider: Count,
  adaptive: t.boolean,
  maxRetries: Count,
  baseBackoffMs: Amount,
  /** How long a provider may do nothing but refuse before its targets stop. */
  giveUpAfterMs: Amount,
});
export type Concurrency = t.TypeOf<typeof Concurrency>;

/** A suite as a run pins it: checked, with absolute paths and hashed datasets. It names secrets and holds none. */
export const Suite = struct(
  {
    name: t.string,
    /** Where its commands run. */
    folder: t.string,
    evals: t.readonlyArray(Eval),
    /** A target that follows axes is here once for each of its variants. */
    targets: t.readonlyArray(TargetSpec),
    judges: t.readonlyArray(TargetSpec),
    axes: Axes,
    trials: PositiveCount,
    /** The lowest pass rate, from 0 to 1, with which a target passes. */
    threshold: Amount,
    concurrency: Concurrency,
  },
  {
    file: t.string,
    seed: Count,
    /** The text of each file that an axis names as `file://PATH`. Cases keep the name as their label. */
    axisFiles: t.record(t.string, t.string),
  },
);
export type Suite = t.TypeOf<typeof Suite>;
