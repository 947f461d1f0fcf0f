import { expect, test } from "vitest";
import { formatUnits, parseUnits } from "./wording.ts";

test.for(["4-7,9", "4 - 7, 9", "4..7;9", "4–7 9", "4,5,6,7,9,9"])("%s names five units", (typed) => {
  expect(formatUnits(parseUnits(typed).right)).toBe("4-7,9");
});

test.for(["7-4", "0-99999999999", " "])("%j is refused", (typed) => {
  expect(parseUnits(typed).left).toContain("4-7");
});
