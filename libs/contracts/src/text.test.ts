import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatCommand, printable } from "./text.ts";

test("escape sequences and direction marks are spelt out, and lines are kept", () => {
  expect(printable("a\u001b[2J\u009b\r\u202eb\n\tc")).toBe("a\\u001b[2J\\u009b\\u000d\\u202eb\n\tc");
});

test("a shell reads a printed command back as the same words", () => {
  const words = fc.sample(fc.oneof(fc.string(), fc.constantFrom("$(date)", "it's", "*", "~", "a\nb")), 300);
  const echoed = execFileSync("sh", ["-c", `printf '%s\\0' ${formatCommand(words)}`], { encoding: "utf8" });
  expect(echoed.split("\0").slice(0, -1)).toEqual(words);
});
