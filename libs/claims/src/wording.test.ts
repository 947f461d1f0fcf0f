import fc from "fast-check";
import { expect, test } from "vitest";
import { formatUnits, parseUnits } from "./wording.ts";

test.for(["4-7,9", "4 - 7, 9", "4..7;9", "4–7 9", "4,5,6,7,9,9"])("%s names five units", (typed) => {
  expect(formatUnits(parseUnits(typed).right)).toBe("4-7,9");
});

test.for(["7-4", "0-99999999999", " "])("%j is refused", (typed) => {
  expect(parseUnits(typed).left).toContain("4-7");
});

test("any units that are printed read back, in their order", () => {
  const unit = fc.oneof({ arbitrary: fc.nat(12).map(String), weight: 5 }, fc.stringMatching(/^\d\.\d$/));
  fc.assert(
    fc.property(fc.uniqueArray(unit, { minLength: 1 }), (units) => {
      expect(parseUnits(formatUnits(units)).right).toEqual(units);
    }),
  );
});

test("any text gives some units, each once, or an example to follow", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."0179-–.,; x") }), (typed) => {
      const { left, right } = parseUnits(typed);
      if (right) expect(new Set(right.filter(Boolean)).size).toBe(Math.max(right.length, 1));
      else expect(left).toContain("4-7");
    }),
  );
});
