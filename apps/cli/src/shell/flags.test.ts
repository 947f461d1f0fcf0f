import { InvalidArgumentError } from "commander";
import fc from "fast-check";
import { expect, test } from "vitest";
import { amount, count, fraction, integer, list, positiveCount } from "./flags.ts";

test.for([
  ["integer", integer, (n) => Number.isSafeInteger(n)],
  ["count", count, (n) => Number.isSafeInteger(n) && n >= 0],
  ["positiveCount", positiveCount, (n) => Number.isSafeInteger(n) && n > 0],
  ["amount", amount, (n) => n >= 0 && n < Number.POSITIVE_INFINITY],
  ["fraction", fraction, (n) => n >= 0 && n <= 1],
])("%s takes the numbers in its range, and refuses any other text", ([, parse, isInRange]) => {
  const numbers = fc.oneof(fc.integer({ min: -2, max: 2 }), fc.double()).map((number) => number + 0);
  fc.assert(
    fc.property(numbers, fc.constantFrom("", " ", "x", "8G", "1,5", "1 2"), (number, junk) => {
      if (isInRange(number)) expect(parse(` ${number} `)).toBe(number);
      else expect(() => parse(String(number))).toThrow(InvalidArgumentError);
      expect(() => parse(junk)).toThrow(InvalidArgumentError);
    }),
  );
});

test("a list is the same whether its flag is repeated or has commas", () => {
  fc.assert(
    fc.property(fc.array(fc.stringMatching(/^[\w:-]+$/)), fc.constantFrom(",", " , ", ",,"), (items, comma) => {
      expect(list(items.join(comma))).toEqual(items);
      expect(items.reduce((earlier, item) => list(item, earlier), [])).toEqual(items);
    }),
  );
});
