import type { TargetSpec } from "@tenure/evals/suite";
import { AxisValue, type Concurrency, isFields } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";
import {
  about,
  branch,
  convert,
  Duration,
  defined,
  Flag,
  Json,
  listOf,
  mapping,
  Name,
  numeric,
  type Read,
  type Reader,
  reader,
  recordOf,
  refine,
  Share,
  someOf,
  Text,
  titled,
  Whole,
  word,
} from "../documents/readers.ts";
import { LIMITS } from "../limits.ts";
import { type EvalEntry, evalFile } from "./eval-file.ts";
import { targetFile } from "./targets.ts";
import { variantsOf } from "./variants.ts";

const Axis = refine(someOf(Json), (values) => {
  if (!values.every(AxisValue.is)) return E.left("An axis takes texts, numbers, true and false.");
  return new Set(values.map(String)).size === values.length
    ? E.right(values)
    : E.left("A value is given twice. Remove one.");
});

const Cap = convert(numeric("a whole number", Number.isSafeInteger), (cap) => Math.max(1, cap));

/** `auto` is kept apart from a number, so that a reader which does not know it uses its own default. */
const GlobalCap = branch<Concurrency>(
  (input) => input === "auto",
  convert(word("auto"), () => ({ auto: true })),
  convert(numeric("a whole number, or auto", Number.isSafeInteger), (cap) => ({ global: Math.max(1, cap) })),
);

const ConcurrencyMapping: Reader<Concurrency> = convert(
  mapping(
    {},
    {
      global: about(
        GlobalCap,
        "Calls in flight in all, or `auto` to find the best number for each provider. Default: `auto` for `serve` targets, and 8 for the others together.",
      ),
      providers: about(recordOf(Cap), "The ceiling of each provider: `{ example: 4 }`."),
      defaultPerProvider: about(Cap, "The ceiling of the other providers. Default: `global`."),
      adaptive: about(Flag, "Whether a provider's limit follows its refusals. Default: `true`."),
      maxRetries: about(Whole, "Retries after a rate limit or an infrastructure failure. Default: 4."),
      baseBackoff: about(Duration, "The first pause after a rate limit. Default: `500ms`."),
      giveUpAfter: about(Duration, "How long a provider may refuse every call before its targets stop. Default: `5m`."),
    },
  ),
  ({ baseBackoff, giveUpAfter, global, ...same }) =>
    defined({ ...global, ...same, baseBackoffMs: baseBackoff, giveUpAfterMs: giveUpAfter }),
);

export const ConcurrencyFile = branch<Concurrency>(
  (input) => typeof input === "number" || typeof input === "string",
  GlobalCap,
  titled("Concurrency", ConcurrencyMapping),
);

const settings = {
  name: about(Name, "What reports call the suite. Default: the file's name."),
  description: about(Text, "A note for readers."),
  $schema: about(Text, "For editors. Tenure ignores it."),
  axes: about(recordOf(Axis), "Lists of texts, numbers or booleans, by name. Every combination runs."),
  trials: about(
    numeric(`a whole number from 1 to ${LIMITS.trials}`, (n) => Number.isInteger(n) && n >= 1 && n <= LIMITS.trials),
    "How many times each combination runs. Default: 1.",
  ),
  seed: about(Whole, "Trial t, from 0, is sent `seed` + t."),
  threshold: about(Share, "The lowest pass rate, from 0 to 1, that each target needs for exit code 0. Default: 1."),
  concurrency: about(
    ConcurrencyFile,
    "The number of calls in flight, `auto`, or a mapping. Default: `auto` for `serve` targets, and 8 for the others.",
  ),
};

export type SuiteEntry = { readonly [Key in keyof typeof settings]?: Read<(typeof settings)[Key]> } & {
  readonly evals: readonly EvalEntry[];
  /** The variants of each. */
  readonly targets: readonly (readonly TargetSpec[])[];
  readonly judges?: readonly TargetSpec[];
};

const suiteWith = (folder: string, axes: unknown): Reader<SuiteEntry> =>
  mapping(
    {
      evals: about(someOf(titled("Eval", evalFile(folder))), "What to ask, and how to score it."),
      targets: about(someOf(variantsOf(targetFile(folder), axes)), "What is tested."),
    },
    { ...settings, judges: about(listOf(targetFile(folder)), "Models for the `judge` scorer, written like targets.") },
  );

/** A suite as it is written, with paths relative to `folder`. */
export const suiteFile = (folder: string): Reader<SuiteEntry> =>
  reader("a suite", suiteWith(folder, {}).schema, (input, context) =>
    suiteWith(folder, isFields(input) && input.axes).validate(input, context),
  );
