import { Amount, Count, oneOf, struct } from "@tenure/contracts";
import * as t from "io-ts";
import { Fields } from "../suite/index.ts";
import { orNull } from "./score.ts";
import { Interval } from "./summary.ts";

const test = {
  /** Two-sided. */
  pValue: t.number,
  /** `better` and `worse` need a p-value under 0.05. */
  verdict: oneOf("better", "worse", "inconclusive"),
};

const change = {
  /** The candidate's figure less the baseline's. */
  difference: orNull(t.number),
  interval: orNull(Interval),
  improved: Count,
  regressed: Count,
  ...test,
};
export type Change = Readonly<t.TypeOfProps<typeof change>>;

/** The figures are the pass rate's, but a clear change in the mean score also decides `pValue` and `verdict`. */
const paired = {
  /** Samples that both sides scored. Every figure here is over these alone. */
  pairs: Count,
  /** Samples that only one side scored. */
  unpaired: Count,
  baselineRate: orNull(t.number),
  candidateRate: orNull(t.number),
  ...change,
};

/** Where some score is more than a pass or a fail. */
const graded = {
  meanScore: t.type({ baseline: t.number, candidate: t.number, ...change }),
  /** After an early stop, the test of the pass rate alone. */
  passRateTest: t.type(test),
};

export const Difference = struct(paired, graded);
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

const side = { run: t.string, target: t.string };
/** Where two values of an axis are compared: this side's. */
const atValue = { params: Fields };

export const Side = struct(side, atValue);
export type Side = t.TypeOf<typeof Side>;

/** If a case with these axis values is the side's own: its values but for the compared axis, by which it pairs. */
export function otherParams({ params: fixed = {} }: Side, params: Fields): Fields | undefined {
  if (Object.entries(fixed).some(([axis, value]) => params[axis] !== value)) return undefined;
  return Object.fromEntries(Object.entries(params).filter(([axis]) => !Object.hasOwn(fixed, axis)));
}

const outcomes = { passed: Count, failed: Count, errored: Count, pending: Count };

/** The cases that a run left out by stopping early are not `pending` here. */
const CountedSide = struct({ ...side, ...outcomes, cutOff: Count, refused: Count }, atValue);

/** Each side's cases in one result. */
const cases = t.type({ baseline: t.type(outcomes), candidate: t.type(outcomes) });

/** Which response of each pair a judge preferred, over both orders. `run` holds its calls. */
export const Preference = t.type({
  run: t.string,
  judge: t.string,
  wins: Count,
  ties: Count,
  losses: Count,
  /** Pairs that lack a verdict in one order or both. */
  unjudged: Count,
  /** The candidate's share of the verdicts. A tie counts a half. */
  winRate: orNull(t.number),
  interval: orNull(Interval),
});
export type Preference = t.TypeOf<typeof Preference>;

/** One target against another: overall, and for each eval at each value of the axes. */
export const Comparison = struct(
  {
    baseline: CountedSide,
    candidate: CountedSide,
    ...paired,
    results: t.readonlyArray(struct({ eval: t.string, params: Fields, cases, ...paired }, graded)),
    flipped: t.readonlyArray(Flip),
  },
  {
    ...graded,
    /** The candidate's errored and pending cases. */
    candidateCasesLeft: Count,
    preference: Preference,
    /** A side stopped once it was decided, so every interval and test is one that allows for that. */
    stoppedEarly: t.boolean,
    /** The run itself decided this comparison, on that many of the pairs. `within` is the margin, if that decided it. */
    decided: struct({ pairs: Count }, { within: Amount }),
  },
);
export type Comparison = t.TypeOf<typeof Comparison>;
