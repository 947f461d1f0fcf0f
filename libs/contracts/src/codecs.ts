import * as t from "io-ts";

const refined = <A>(base: t.Type<A>, name: string, holds: (value: A) => boolean): t.Type<A> =>
  t.refinement(base, holds, name);

export const Count = refined(t.number, "a whole number from 0", (n) => Number.isSafeInteger(n) && n >= 0);

export const PositiveCount = refined(t.number, "a whole number from 1", (n) => Number.isSafeInteger(n) && n >= 1);

export const Amount = refined(t.number, "a number from 0", (n) => Number.isFinite(n) && n >= 0);

const LATEST_DATE_MS = 8.64e15;

/** Milliseconds since 1970. */
export const Instant = refined(t.number, "a time", (n) => n >= 0 && n <= LATEST_DATE_MS);

/** Safe in a stream name, a file name and a URL, and as a key of a plain object. */
export const Id = refined(
  t.string,
  "up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit",
  (text) => /^[A-Za-z0-9][\w.-]{0,99}$/.test(text) && !(text in Object.prototype),
);

export const Strings = t.readonlyArray(t.string);

/** A record with some required and some optional fields. */
export const struct = <Required extends t.Props, Optional extends t.Props>(
  required: Required,
  optional: Optional,
): t.IntersectionC<[t.TypeC<Required>, t.PartialC<Optional>]> =>
  t.intersection([t.type(required), t.partial(optional)]);

/** One of a few strings. */
export const oneOf = <const Name extends string>(...names: readonly Name[]): t.KeyofC<Record<Name, null>> =>
  t.keyof(Object.fromEntries(names.map((name) => [name, null])) as Record<Name, null>);
