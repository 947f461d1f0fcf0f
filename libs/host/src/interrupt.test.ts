import { expect, it } from "vitest";
import { interruptAfter } from "./interrupt.ts";

it("interrupts work that would never end, and then runs other work", () => {
  expect(interruptAfter(20, () => /^(a+)+$/.test(`${"a".repeat(100)}!`))).toBeUndefined();
  expect(interruptAfter(60_000, () => 42)).toEqual({ value: 42 });
});

it("passes on what the work throws", () => {
  expect(() => interruptAfter(60_000, () => JSON.parse("{"))).toThrow(SyntaxError);
});
