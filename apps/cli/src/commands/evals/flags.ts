import type { Selection } from "@tenure/evals/plan";
import type { RunSettings } from "@tenure/evals/runs";
import type { Concurrency } from "@tenure/evals/suite";
import { type Command, InvalidArgumentError, Option } from "commander";
import { amount, count, duration, integer, type JsonFlag, positiveCount, withJson } from "../../shell/flags.ts";

/** Commas are left to the selection, since a name may hold one. */
const repeated = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];

/** Parses `name=value`, and has `add` join it to what earlier flags gave that name. */
const pairs =
  <Value>(example: string, add: (text: string, earlier: Value | undefined) => Value) =>
  (text: string, earlier: Readonly<Record<string, Value>> = {}): Record<string, Value> => {
    const [, name, value] = /^\s*([^=]+?)\s*=(.+)$/s.exec(text) ?? [];
    if (name === undefined || value === undefined) throw new InvalidArgumentError(`Write it like ${example}.`);
    return { ...earlier, [name]: add(value, Object.hasOwn(earlier, name) ? earlier[name] : undefined) };
  };

/** A flag whose value goes under the name of its setting. */
function setting<Value>(
  name: keyof (CallFlags & Selection),
  flags: string,
  description: string,
  parse: (text: string, earlier: Value) => Value,
): Option {
  return Object.assign(new Option(flags, description).argParser(parse), { attributeName: () => name });
}

const dollars = (text: string): number => amount(text.replace(/^\$/, ""));

const cap = (text: string): number => Math.max(1, integer(text));

function capOrAuto(text: string): number | "auto" {
  if (text === "auto") return text;
  if (!/\d/.test(text)) throw new InvalidArgumentError("Give a whole number, or auto.");
  return cap(text);
}

function deadline(text: string): number {
  const ms = duration(text);
  if (ms === 0) throw new InvalidArgumentError("Give a time above 0, such as 30s.");
  return ms;
}

export interface CallFlags
  extends JsonFlag,
    Omit<RunSettings, "concurrency">,
    Pick<Concurrency, "providers" | "adaptive" | "maxRetries"> {
  readonly global?: number | "auto";
  readonly requireTargets?: boolean;
}

export const withCallFlags = (command: Command): Command =>
  withJson(command)
    .option("--require-targets", "fail if any target is skipped")
    .optionsGroup("How calls are made:")
    .addOption(
      setting(
        "global",
        "-j, --concurrency <n>",
        "the most calls in flight, or auto to find each server's best (default: auto for served targets, else 8)",
        capOrAuto,
      ),
    )
    .addOption(
      setting(
        "providers",
        "--provider-concurrency <provider=n>",
        "the most for one provider; repeatable",
        pairs("example=4", cap),
      ),
    )
    .option("--adaptive", "follow each provider's limits (the default)")
    .option("--no-adaptive", "keep the limits fixed")
    .option("--max-retries <n>", "retries after a rate limit or an outage (default: 4)", count)
    .addOption(setting("timeoutMs", "--timeout <duration>", "the deadline of one call (default: 10m)", deadline))
    .addOption(setting("maxCostUsd", "--max-cost <usd>", "end the run, resumably, before it spends more", dollars))
    .addOption(
      setting("waitMs", "--wait <duration>", "how long a served target waits for units (default: for ever)", duration),
    )
    .option(
      "--reuse <run>",
      "take each response to an identical request from this run, or from `all` of yours",
      repeated,
    )
    .optionsGroup("Options:");

export function settingsIn({ global, providers, adaptive, maxRetries, ...others }: CallFlags): RunSettings {
  const total = global === "auto" ? { auto: true } : { global };
  return { ...others, concurrency: { ...total, providers, adaptive, maxRetries } };
}

export const SELECTION_FLAGS = [
  "evals",
  "targets",
  "samples",
  "tags",
  "axes",
  "limit",
  "trials",
  "seed",
  "untilDecided",
  "baseline",
  "margin",
];

export const withSelectionFlags = (command: Command): Command =>
  command
    .optionsGroup("Which cases run (lists take commas, or repeat the flag):")
    .option("--evals <glob>", "only these evals", repeated)
    .option("--targets <glob>", "only these targets", repeated)
    .option("--samples <glob>", "only the samples with these ids", repeated)
    .addOption(setting("tags", "--tag <tag>", "only the samples with one of these tags", repeated))
    .addOption(
      setting("axes", "--axis <name=value>", "only these values of an axis", pairs<string[]>("style=terse", repeated)),
    )
    .option("--limit <n>", "only the first n samples of each eval", positiveCount)
    .option("--trials <n>", "how often to run each case", positiveCount)
    .option("--seed <n>", "the seed of the first trial", count)
    .option(
      "--until-decided",
      "take samples in a random order, and stop once each comparison with --baseline is settled",
    )
    .option("--baseline <target>", "with --until-decided, the target that the others are compared with")
    .option("--margin <share>", "with --until-decided, also stop at a difference within this, such as 0.01", amount)
    .optionsGroup("Options:");

export interface BenchmarkFlags {
  readonly benchmark?: string[];
  readonly model?: string;
  readonly baseUrl?: string;
  readonly api?: string;
  readonly apiKeyEnv?: string;
  readonly shots?: number;
  readonly param?: Readonly<Record<string, unknown>>;
}

export const BENCHMARK_FLAGS = ["benchmark", "model", "baseUrl", "api", "apiKeyEnv", "shots", "param"] as const;

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export const withBenchmarkFlags = (command: Command): Command =>
  command
    .optionsGroup("Built-in benchmarks, with no suite file:")
    .option("--benchmark <names>", "such as gsm8k,ifeval; `tenure benchmarks` lists them", repeated)
    .option("--model <name>", "the server's name for the model")
    .option("--base-url <url>", "such as http://localhost:8000/v1 (default: the vendor's address)")
    .option("--api <name>", "as a target's `api`; openai-completions suits a base model (default: openai)")
    .option("--api-key-env <variable>", "holds the key (default: the vendor's, but none with --base-url)")
    .option("--shots <n>", "the number of solved examples (default: each benchmark's own)", count)
    .option(
      "--param <name=value>",
      "overrides a parameter, and null removes it; repeatable",
      pairs("maxTokens=8192", jsonOrText),
    )
    .optionsGroup("Options:");
