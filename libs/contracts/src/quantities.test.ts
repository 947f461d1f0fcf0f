import fc from "fast-check";
import * as E from "fp-ts/lib/Either.js";
import { expect, test } from "vitest";
import { formatDuration, formatMemory, parseDuration, parseMemory, parseTimeLimit } from "./quantities.ts";

test.each([
  ["500ms", 500],
  ["0", 0],
  [" 1H 30M ", 5_400_000],
  ["1.5 hours", 5_400_000],
  ["3d", 259_200_000],
])("the duration %j is %i ms", (text, ms) => {
  expect(parseDuration(text)).toEqual(E.right(ms));
});

test.each(["", "30", "-1s", "1h and more", "2 fortnights", "9999999w"])("%j is refused, with examples", (text) => {
  expect(parseDuration(text)).toEqual(E.left(expect.stringContaining("such as 500ms")));
});

test("a time limit may also be written as for Slurm, unless that is ambiguous", () => {
  expect(["90m", "01:30:00", "2-12:00:05"].map(parseTimeLimit)).toEqual(
    [5_400_000, 5_400_000, 216_005_000].map(E.right),
  );
  expect([parseTimeLimit("1:30"), parseDuration("14:30:00")].map(E.isLeft)).toEqual([true, true]);
});

test("a printed duration reads back, short only of its smaller units", () => {
  fc.assert(
    fc.property(fc.nat(), (ms) => {
      const read = parseDuration(formatDuration(ms)).right;
      expect(Math.abs(read - ms)).toBeLessThanOrEqual(Math.max(500, ms / 24));
    }),
  );
});

test("memory is read in any common spelling, and a printed amount reads back", () => {
  expect(["40G", "40 gb", "40GiB", "40960M"].map(parseMemory)).toEqual(Array(4).fill(E.right(40_960)));
  expect(E.isLeft(parseMemory("40"))).toBe(true);
  fc.assert(fc.property(fc.nat(1e7), (mib) => Math.abs(parseMemory(formatMemory(mib)).right - mib) <= 52));
});

test("any text gives a finite amount or a sentence", () => {
  const typed = fc.oneof(fc.string(), fc.stringMatching(/^[0-9. mhsdgib]{0,12}$/));
  fc.assert(
    fc.property(typed, fc.constantFrom(parseDuration, parseMemory), (text, parse) => {
      const parsed = parse(text);
      expect(E.isRight(parsed) ? Number.isFinite(parsed.right) : parsed.left.endsWith(".")).toBe(true);
    }),
  );
});
