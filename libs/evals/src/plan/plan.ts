import {
  Amount,
  CommandLine,
  ContentText,
  Count,
  content,
  ERASED,
  Id,
  PositiveCount,
  Sealed,
  Strings,
  struct,
} from "@tenure/contracts";
import * as t from "io-ts";
import { StudyEval } from "../calls/index.ts";
import { Concurrency, evalLabels, Suite } from "../suite/index.ts";
import { PlannedAxes } from "./labels.ts";

/** One eval's share of the matrix. `samples` counts those that the filter lets through. */
export const PlannedEval = struct(
  { name: t.string, samples: Count, targets: Strings, axes: PlannedAxes, trials: PositiveCount },
  { seed: Count, ...evalLabels },
);
export type PlannedEval = t.TypeOf<typeof PlannedEval>;

/** Of each eval, the first `limit` samples whose id fits one of `samples` and that have one of `tags`. */
export const SampleFilter = t.partial({ samples: Strings, tags: Strings, limit: Count });
export type SampleFilter = t.TypeOf<typeof SampleFilter>;

const ERASED_SUITE: Suite = {
  name: ERASED,
  folder: "",
  evals: [],
  targets: [],
  judges: [],
  axes: {},
  trials: 1,
  threshold: 0,
  concurrency: {},
};

/** With `rescores`, the responses come from that run and no target is called. */
export const SuiteSource = struct({ kind: t.literal("suite"), suite: content(Suite, ERASED_SUITE) }, { rescores: Id });
export type SuiteSource = t.TypeOf<typeof SuiteSource>;

export const StudySource = struct(
  { kind: t.literal("study"), command: CommandLine, folder: t.string, evals: content(t.readonlyArray(StudyEval), []) },
  { rescores: Id },
);
export type StudySource = t.TypeOf<typeof StudySource>;

/** How calls are made. A resume may change it. */
export const Pacing = struct({ concurrency: Concurrency }, { timeoutMs: Amount });
export type Pacing = t.TypeOf<typeof Pacing>;

/** Stops comparing a target with `baseline` once they differ, or are within `margin`. `seed` orders the samples. */
export const StoppingRule = struct({ baseline: t.string, seed: Count }, { margin: Amount });
export type StoppingRule = t.TypeOf<typeof StoppingRule>;

/** All that a run pins, so that a resume runs the very same cases. */
export const Plan = struct(
  {
    name: ContentText,
    threshold: Amount,
    pacing: Pacing,
    filter: SampleFilter,
    evals: t.readonlyArray(PlannedEval),
    source: t.union([SuiteSource, StudySource]),
  },
  {
    /** What the masks in `source` stand for. */
    sealed: content(Sealed),
    stopping: StoppingRule,
  },
);
export type Plan = t.TypeOf<typeof Plan>;

/** Later settings win, and providers' ceilings add up. A number and `auto` replace each other. */
export function mergePacing(base: Pacing, changes: Partial<Pacing> = {}): Pacing {
  const given = Object.entries(changes.concurrency ?? {}).filter(([, value]) => value !== undefined);
  const providers = { ...base.concurrency.providers, ...changes.concurrency?.providers };
  const { global, auto, ...others } = base.concurrency;
  const kept = (changes.concurrency?.global ?? changes.concurrency?.auto) === undefined ? base.concurrency : others;
  return {
    concurrency: { ...kept, ...Object.fromEntries(given), providers },
    timeoutMs: changes.timeoutMs ?? base.timeoutMs,
  };
}

/** Where the run's commands and servers run. */
export const folderOf = ({ source }: Plan): string => (source.kind === "suite" ? source.suite.folder : source.folder);
