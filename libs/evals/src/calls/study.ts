import { Count, PositiveCount, Strings, struct } from "@tenure/contracts";
import * as t from "io-ts";

export const StudySample = t.type({ id: t.string, tags: Strings });
export type StudySample = t.TypeOf<typeof StudySample>;

/** One eval of a Mira study. Its cases are `samples × targets × axes × trials`; an unavailable target is skipped. */
export const StudyEval = struct(
  {
    name: t.string,
    samples: t.readonlyArray(StudySample),
    targets: t.readonlyArray(struct({ name: t.string, available: t.boolean }, { provider: t.string })),
    axes: t.record(t.string, Strings),
    trials: PositiveCount,
  },
  { seed: Count },
);
export type StudyEval = t.TypeOf<typeof StudyEval>;

/** Names one case to a study, which alone knows its prompt and scorers. */
export interface StudyCase {
  readonly eval: string;
  readonly sample: string;
  readonly target: string;
  readonly params: Readonly<Record<string, unknown>>;
  /** From 0. */
  readonly trial: number;
  readonly trials: number;
  /** This trial's own. */
  readonly seed?: number | undefined;
}
