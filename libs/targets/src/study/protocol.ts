import { Amount, Count, Strings, struct } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import * as t from "io-ts";

export const PROTOCOL_VERSION = "1.1";

/** The protocol has readers ignore unknown fields and default missing ones, and some SDKs write null for missing. */
const orAbsent = <A>(codec: t.Type<A>): t.Type<A | null | undefined> => t.union([codec, t.null, t.undefined]);

export const Greeting = t.type({
  protocol_version: t.string,
  study: orAbsent(t.string),
  capabilities: orAbsent(Strings),
});
export type Greeting = t.TypeOf<typeof Greeting>;

export const SamplePage = t.type({
  samples: t.readonlyArray(t.type({ id: t.string, tags: orAbsent(Strings) })),
  next_cursor: orAbsent(t.string),
});
export type SamplePage = t.TypeOf<typeof SamplePage>;

export const ListedEval = t.type({
  ...SamplePage.props,
  name: t.string,
  targets: t.readonlyArray(t.type({ label: t.string, provider: orAbsent(t.string), available: orAbsent(t.boolean) })),
  axes: orAbsent(t.readonlyArray(t.type({ name: t.string, values: Strings }))),
  trials: orAbsent(Count),
  // Larger seeds are legal on the wire, but lose digits in JavaScript.
  seed: orAbsent(Count),
});
export type ListedEval = t.TypeOf<typeof ListedEval>;

export const Listing = t.type({ evals: t.readonlyArray(ListedEval) });

export const Transcript = t.type({
  final_response: orAbsent(t.string),
  error: orAbsent(t.string),
  error_kind: orAbsent(t.string),
  tool_calls: orAbsent(Strings),
  usage: orAbsent(
    t.type({ input_tokens: orAbsent(Count), output_tokens: orAbsent(Count), cost_usd: orAbsent(Amount) }),
  ),
  timing: orAbsent(t.type({ duration_ms: orAbsent(Amount), time_to_first_token_ms: orAbsent(Amount) })),
});
export type Transcript = t.TypeOf<typeof Transcript>;

export const Executed = t.type({ transcript: orAbsent(Transcript), skipped: orAbsent(t.boolean) });
export type Executed = t.TypeOf<typeof Executed>;

export const WireScore = t.type({
  scorer: t.string,
  pass: orAbsent(t.boolean),
  value: orAbsent(t.number),
  reason: orAbsent(t.string),
  na: orAbsent(t.boolean),
});
export type WireScore = t.TypeOf<typeof WireScore>;

export const Scored = struct(
  {
    ...Executed.props,
    passed: t.boolean,
    scores: orAbsent(t.readonlyArray(WireScore)),
    input: orAbsent(Strings),
  },
  { expected: t.unknown },
);
export type Scored = t.TypeOf<typeof Scored>;

const depthOf = ({ context }: t.ValidationError): number => context.length;

/** The branches of a union or intersection count as steps of a path, and mean nothing to a study's author. */
function pathOf({ context }: t.ValidationError): string {
  const isBranch = (step: number): boolean =>
    context[step - 1]?.type instanceof t.UnionType || context[step - 1]?.type instanceof t.IntersectionType;
  return ["result", ...context.flatMap(({ key }, step) => (step === 0 || isBranch(step) ? [] : [key]))].join(".");
}

/** Decodes the result of `method`, or says which field breaks the protocol. */
export function decodeResult<A>(codec: t.Decoder<unknown, A>, method: string, result: unknown): E.Either<string, A> {
  const describe = (errors: t.Errors): string => {
    const deepest = errors.reduce((a, b) => (depthOf(b) > depthOf(a) ? b : a));
    const fault = deepest.value === undefined ? "is missing" : `should be ${deepest.context.at(-1)?.type.name}`;
    return `The study's reply to ${method} breaks the Mira protocol: ${pathOf(deepest)} ${fault}.`;
  };
  return E.mapLeft(describe)(codec.decode(result));
}
