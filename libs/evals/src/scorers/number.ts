import * as E from "fp-ts/lib/Either.js";
import type { NumberScorer } from "../suite/index.ts";
import { acceptedAnswers, eitherOf, NOTHING_EXPECTED } from "./accepted.ts";
import { type Answered, quoted, shortened, unscored, type Verdict, verdictOf } from "./verdict.ts";

function numberPattern(point: string, comma: string): RegExp {
  // A dash straight after a word or a number is a hyphen or a subtraction.
  const sign = String.raw`(?<sign>(?<![A-Za-z\d)\]%-])[-−–]\\?\p{Sc}?)?`;
  const separator = String.raw`(?:[${comma}'’\u00a0\u2009\u202f]|\{,\}|\\,)`;
  const indian = String.raw`\d{1,2}(?:${separator}\d\d){1,3}${separator}\d{3}(?!\d)`;
  const grouped = String.raw`\d{1,3}(?:${separator}\d{3}){1,100}(?!\d)`;
  const whole = String.raw`(?<whole>${indian}|${grouped}|\d+|(?<![\p{L}\d.,])(?=\.\d))`;
  const scale = String.raw`(?:[eE](?<exponent>[-+]?\d{1,3})(?!\d)|/(?<divisor>[1-9]\d{0,14})(?![\d/]|[.,]\d))?`;
  return new RegExp(String.raw`${sign}${whole}(?:[${point}](?<fraction>\d+))?${scale}`, "gu");
}

const PATTERNS = { ".": numberPattern(".", ","), ",": numberPattern(",", ".") };

/** An exact fraction, so that long integers and tolerances suffer no rounding. */
interface Rational {
  readonly top: bigint;
  readonly bottom: bigint;
  readonly written: string;
}

const MOST_DIGITS = 1000;

/** In prose, `100 200` is two numbers. Where it is the whole text, its spaces are taken to group thousands. */
const SPACED_NUMBER = /^\D{0,4}\d{1,3}( \d{3}){1,10}([.,]\d{1,30})?\D{0,4}$/;

function lastNumber(typed: string, decimal: "." | ","): Rational | undefined {
  const halfWidth = typed.replace(/[０-９．]/g, (character) => character.normalize("NFKC"));
  const text = SPACED_NUMBER.test(halfWidth) ? halfWidth.replace(/(?<=\d) (?=\d)/g, "\u00a0") : halfWidth;
  let last: RegExpExecArray | undefined;
  for (const match of text.matchAll(PATTERNS[decimal])) if (match[0] !== "") last = match;
  if (last === undefined || last[0].length > MOST_DIGITS) return undefined;
  const { sign, whole = "", fraction = "", exponent = "0", divisor = "1" } = last.groups ?? {};
  const digits = BigInt(`${whole.replace(/\D/g, "")}${fraction}`) * (sign ? -1n : 1n);
  const shift = Number(exponent) - fraction.length;
  return {
    top: digits * 10n ** BigInt(Math.max(0, shift)),
    bottom: BigInt(divisor) * 10n ** BigInt(Math.max(0, -shift)),
    written: shortened(last[0], 40),
  };
}

const magnitude = (n: bigint): bigint => (n < 0n ? -n : n);

function isClose(got: Rational, wanted: Rational, { tolerance = 0, relativeTolerance = 0 }: NumberScorer): boolean {
  const gap = magnitude(got.top * wanted.bottom - wanted.top * got.bottom);
  const within = (allowed: number, scale: bigint): boolean => {
    const share = allowed === 0 ? undefined : lastNumber(String(allowed), ".");
    return share !== undefined && gap * share.bottom <= share.top * scale * got.bottom;
  };
  return gap === 0n || within(tolerance, wanted.bottom) || within(relativeTolerance, magnitude(wanted.top));
}

/** `3,5` is three and a half to many, so reading its last number as 5 would be a guess. */
const OTHER_DECIMAL = {
  ".": /^\D{0,4}[\d. \u00a0\u202f]{1,30}(?<=\d),(\d{1,2}|\d{4,30})\D{0,4}$/,
  ",": /^\D{0,4}[\d, \u00a0\u202f]{1,30}(?<=\d)\.(\d{1,2}|\d{4,30})\D{0,4}$/,
};

/** The one spreadsheet error that has a digit in it. */
const DIVISION_BY_ZERO = "#DIV/0!";

/** The numbers that these answers stand for, or why they stand for none. */
export function wantedNumbers(
  { decimal = "." }: NumberScorer,
  answers: readonly string[],
): E.Either<string, Rational[]> {
  const ambiguous = answers.find((answer) => OTHER_DECIMAL[decimal].test(answer));
  if (ambiguous !== undefined) {
    return E.left(
      `The expected ${quoted(ambiguous)} does not use "${decimal}" as its decimal mark. Set the scorer's \`decimal\`.`,
    );
  }
  const wanted = answers.flatMap((answer) => (answer === DIVISION_BY_ZERO ? [] : (lastNumber(answer, decimal) ?? [])));
  return wanted.length > 0
    ? E.right(wanted)
    : E.left(`The expected ${eitherOf(answers.map(quoted))} holds no number. Correct it, or remove the row.`);
}

export function scoreNumber(scorer: NumberScorer, answered: Answered): Verdict {
  const answers = acceptedAnswers(scorer.value, answered);
  if (answers.length === 0) return unscored(NOTHING_EXPECTED);
  const wanted = wantedNumbers(scorer, answers);
  if (E.isLeft(wanted)) return unscored(wanted.left);
  const got = lastNumber(answered.reply.text, scorer.decimal ?? ".");
  if (got && wanted.right.some((number) => isClose(got, number, scorer))) return verdictOf(true, `Got ${got.written}.`);
  const expected = eitherOf(wanted.right.map(({ written }) => written));
  return verdictOf(false, `Expected ${expected}, got ${got?.written ?? "no number"}.`);
}
