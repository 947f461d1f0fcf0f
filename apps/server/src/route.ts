import type { Moment } from "@tenure/contracts";
import { TenureError } from "@tenure/contracts";
import { parseMoment } from "@tenure/projections";
import type { JournalTail, OwnProjection, ProjectionName, ReadContext } from "@tenure/queries";
import type { Either } from "fp-ts/lib/Either.js";
import type * as t from "io-ts";
import type { Verifier } from "./verifier.ts";

/** One value in a path or a query string. */
export interface Parameter<Value> {
  readonly description: string;
  readonly schema: object;
  readonly required?: boolean;
  readonly byDefault?: Value;
  read(typed: string, name: string, now: number): Value;
}

type ParametersOf<Values> = { readonly [Name in keyof Values]: Parameter<Values[Name]> };

export const text = (description: string): Parameter<string | undefined> => ({
  description,
  schema: { type: "string" },
  read: (typed) => typed,
});

/** A query string turns the `+` of a zone into a space, unless its writer thought to escape it. */
const withZoneSign = (typed: string): string => typed.replace(/(:[\d.]+) (\d\d:?\d\d)$/, "$1+$2");

export const moment = (description: string): Parameter<Moment | undefined> => ({
  description: `${description}: a log position, an ISO time, or an age such as 2h.`,
  schema: { type: "string" },
  read: (typed, _name, now) => parseMoment(withZoneSign(typed), now),
});

export const count = (
  description: string,
  maximum = Number.MAX_SAFE_INTEGER,
  minimum = 0,
): Parameter<number | undefined> => ({
  description,
  schema: { type: "integer", minimum, maximum },
  read(typed, name): number {
    if (/^\d+$/.test(typed) && minimum <= Number(typed) && Number(typed) <= maximum) return Number(typed);
    const range = maximum === Number.MAX_SAFE_INTEGER ? `from ${minimum}` : `from ${minimum} to ${maximum}`;
    throw new TenureError("input", `${name} must be a whole number ${range}.`);
  },
});

export const choice = <const Name extends string>(
  description: string,
  names: readonly Name[],
): Parameter<Name | undefined> => ({
  description,
  schema: { type: "string", enum: names },
  read(typed, name): Name {
    const chosen = names.find((each) => each.toLowerCase() === typed.toLowerCase());
    if (chosen) return chosen;
    throw new TenureError("input", `${name} must be one of ${names.join(", ")}.`);
  },
});

/** A value that one of the command's own parsers reads. */
export const parsed = <Value>(
  description: string,
  parse: (typed: string) => Either<string, Value>,
): Parameter<Value | undefined> => ({
  description,
  schema: { type: "string" },
  read(typed): Value {
    const result = parse(typed);
    if (result._tag === "Left") throw new TenureError("input", result.left);
    return result.right;
  },
});

export const required = <Value>(parameter: Parameter<Value | undefined>): Parameter<Value> =>
  ({ ...parameter, required: true }) as Parameter<Value>;

export const idOf = (kind: string): Parameter<string> =>
  required(text(`The id of a ${kind}, or a unique prefix of it.`));

const [PAGE, LARGEST_PAGE] = [50, 1000];

export const pageSize = {
  ...count(`How many to give. By default ${PAGE}.`, LARGEST_PAGE, 1),
  byDefault: PAGE,
} as Parameter<number>;

/** Clocks differ a little between a store and its readers. */
const CLOCK_SLACK_MS = 5000;

const anyMoment = moment("Answer as of this moment");

const at: Parameter<Moment | undefined> = {
  ...anyMoment,
  read(typed, name, now): Moment | undefined {
    const read = anyMoment.read(typed, name, now);
    if (!read || "position" in read || read.time <= now + CLOCK_SLACK_MS) return read;
    throw new TenureError("input", `${typed} is in the future. It is now ${new Date(now).toISOString()}.`);
  },
};

const atLeast = count("Wait until this copy has read the log up to this position.");

export interface Asking extends Record<string, unknown> {
  readonly at: Moment | undefined;
  readonly atLeast: number | undefined;
}

/** All that a route takes. The server reads these, and its OpenAPI document lists these. */
export const parametersOf = ({ parameters, isOfNow }: Route): ParametersOf<Asking> =>
  ({ ...parameters, ...(!isOfNow && { at }), atLeast }) as ParametersOf<Asking>;

/** Reads what a request gave. A name that nobody takes is refused, because a misspelt `at` would answer for now. */
export function readParameters<Values>(
  parameters: ParametersOf<Values>,
  given: Readonly<Record<string, unknown>>,
  now: number,
): Values {
  const stranger = Object.keys(given).find((name) => !Object.hasOwn(parameters, name));
  if (stranger !== undefined) {
    throw new TenureError(
      "input",
      `"${stranger}" is not a parameter. This takes ${Object.keys(parameters).join(", ")}.`,
    );
  }
  const entries = Object.entries<Parameter<unknown>>(parameters).map(([name, parameter]) => {
    const typed = given[name] ?? "";
    if (typeof typed !== "string") throw new TenureError("input", `Give ${name} only once.`);
    if (typed === "" && parameter.required) throw new TenureError("input", `Give ${name}. ${parameter.description}`);
    return [name, typed === "" ? parameter.byDefault : parameter.read(typed, name, now)];
  });
  return Object.fromEntries(entries);
}

export interface Served extends ReadContext {
  /** Holds the output of the jobs that the server's own user ran here. */
  readonly home: string;
  readonly verifier: Verifier;
  readonly tail: JournalTail;
  /** Users' own projections. */
  readonly own: readonly OwnProjection[];
}

/** One query, offered over HTTP. The server, its OpenAPI document and the console's types all come from these. */
export interface Route<Values = Record<string, unknown>, Answer = unknown> {
  readonly summary: string;
  /** A copy that does not run this projection does not offer the route. */
  readonly projection?: ProjectionName;
  readonly parameters: ParametersOf<Values>;
  readonly answer: t.Type<Answer>;
  /** It has no answer for the past, so it takes no `at`. */
  readonly isOfNow?: boolean;
  ask(context: Served, values: NoInfer<Values> & { readonly at: Moment | undefined }): Promise<NoInfer<Answer>>;
}

export const route = <Values, Answer>(definition: Route<Values, Answer>): Route<Values, Answer> => definition;
