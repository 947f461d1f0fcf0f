import { Count, oneOf, struct } from "@tenure/contracts";
import * as t from "io-ts";
import { Fields } from "../suite/index.ts";
import { orNull } from "./score.ts";
import { Interval } from "./summary.ts";

const paired = {
  /** Samples that both sides scored. Every figure here is over these alone. */
  pairs: Count,
  /** Samples that only one side scored. */
  unpaired: Count,
  baselineRate: orNull(t.number),
  candidateRate: orNull(t.number),
  /** The candidate's rate less the baseline's. */
  difference: orNull(t.number),
  interval: orNull(Interval),
  improved: Count,
  regressed: Count,
  /** Two-sided, from an exact test. */
  pValue: t.number,
  /** `better` and `worse` need a p-value under 0.05. */
  verdict: oneOf("better", "worse", "inconclusive"),
};

export const Difference = t.type(paired);
export type Difference = t.TypeOf<typeof Difference>;

/** A sample whose pass rate over its trials differs between the sides. */
export const Flip = t.type({
  eval: t.string,
  sample: t.string,
  params: Fields,
  baseline: t.number,
  candidate: t.number,
});
export type Flip = t.TypeOf<typeof Flip>;

export const Side = t.type({ run: t.string, target: t.string });
export type Side = t.TypeOf<typeof Side>;

/** One target against another: overall, and for each eval at each value of the axes. */
export const Comparison = struct(
  {
    baseline: Side,
    candidate: Side,
    ...paired,
    results: t.readonlyArray(t.type({ eval: t.string, params: Fields, ...paired })),
    flipped: t.readonlyArray(Flip),
  },
  /** The candidate's errored and pending cases. */
  { candidateCasesLeft: Count },
);
export type Comparison = t.TypeOf<typeof Comparison>;
