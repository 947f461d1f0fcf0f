import { expect, test } from "vitest";
import { withPrefix } from "./prefix.ts";

async function prefixed(chunks, secrets = []) {
  let text = "";
  const onChunk = (chunk) => {
    text += chunk;
  };
  await withPrefix("[a] ", { onChunk, secrets }, async (echo) => {
    for (const chunk of chunks) echo(Buffer.from(chunk));
  });
  return text;
}

const updates = (update) => Array.from({ length: 2000 }, (_, n) => update(n));

test("lines get their prefix, whole", async () => {
  expect(await prefixed(["one\r\n\ntw", "o\nthree"])).toBe("[a] one\n[a] \n[a] two\n[a] three\n");
});

test("a bar is one line, and moves no cursor among other jobs' lines", async () => {
  expect(await prefixed([...updates((n) => `\rbar ${n}`), "\nend"])).toBe("[a] bar 1999\n[a] end\n");
  expect(await prefixed(updates((n) => `\router ${n}\n\rinner ${n}\x1b[A`))).toBe("[a] outer 1999\n[a] inner 1999\n");
  expect(await prefixed(["\x1b7", ...updates((n) => `\x1b8bar ${n}`)])).toMatch(/^(\[a\] bar \d+\n){1,3}$/);
});

test("an endless line is not broken inside a secret", async () => {
  const text = await prefixed(
    updates((n) => (n % 2 === 0 ? "my-sec" : "ret-value")),
    ["my-secret-value"],
  );
  expect(text.split("\n")[0]).toMatch(/^\[a\] \[redacted\]/);
  expect(text.replaceAll("my-secret-value", "")).not.toMatch(/sec|value/);
});
