import fc from "fast-check";
import { expect, it } from "vitest";
import { differencesOf } from "./differences.ts";

const marked = (pieces) => pieces.map(({ text, differs }) => (differs ? `[${text}]` : text)).join("");

it("marks a changed phrase as one", () => {
  expect(differencesOf("So she has 18 left.", "So he is 18 short.").map(marked)).toEqual([
    "So [she has] 18 [left].",
    "So [he is] 18 [short].",
  ]);
});

it("loses nothing of either text", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "\r\n", ".", "😀", "中") });
  fc.assert(
    fc.property(text, text, (before, after) => {
      const whole = differencesOf(before, after).map((pieces) => pieces.map((piece) => piece.text).join(""));
      expect(whole).toEqual([before, after]);
    }),
  );
});

it("marks whole lines where too many words differ", () => {
  const [before, after] = ["a", "b"].map((word) => `Same\n${`${word} `.repeat(600)}`);
  expect(differencesOf(before, after)[0].map(({ differs }) => differs)).toEqual([false, true]);
});
