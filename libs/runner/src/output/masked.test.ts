import fc from "fast-check";
import { expect, test } from "vitest";
import { SecretFilter } from "./masked.ts";

const SECRET = "pässword with spaces";

function filtered(secrets, bytes, cuts) {
  const filter = new SecretFilter(secrets);
  const ends = [...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
  const parts = ends.map((end, index) => filter.take(bytes.subarray(ends[index - 1] ?? 0, end)));
  return Buffer.concat([...parts, filter.end()]);
}

test.each([
  [`a ${SECRET} b ${SECRET}${SECRET} päss`, "a [redacted] b [redacted][redacted] päss"],
  ["\x1b[1mpäss\x1b[31m\x1b[Kword with\x1b(B\x1b[m spaces!", "\x1b[1m[redacted]\x1b[31m\x1b[K\x1b(B\x1b[m!"],
  [`${SECRET} and more.`, "[redacted]."],
  ["[1] the first line of a key\r\n[1] the second line of a key", "[1] [redacted]\r\n[1] [redacted]"],
])("%j is masked wherever its chunks end", (output, masked) => {
  const secrets = [SECRET, `${SECRET} and more`, "the first line of a key\nthe second line of a key"];
  fc.assert(
    fc.property(fc.array(fc.nat()), (cuts) => {
      expect(String(filtered(secrets, Buffer.from(output), cuts))).toBe(masked);
    }),
  );
});

test("other bytes pass as they are, and at once", () => {
  const bytes = Buffer.from([0xff, 0, 0x1b, 0x5b, 0x6d, 0xc3, 0x25]);
  expect(new SecretFilter([SECRET]).take(bytes)).toEqual(bytes);
});
