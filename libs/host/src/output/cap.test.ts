import { expect, test } from "vitest";
import { CappedOutput } from "./cap.ts";

const KIB = 1024;

function kept(kibs: number, diskKib: number, capKib: number) {
  let text = "";
  const append = (bytes) => {
    text += Buffer.from(bytes).toString();
  };
  const output = new CappedOutput(append, () => diskKib * KIB - text.length, capKib * KIB);
  for (let n = 0; n < kibs; n++) output.write(Buffer.from(String(n).padEnd(KIB, ".")));
  output.end();
  return text;
}

test("output within the cap and the disk's room is kept whole", () => {
  expect(kept(300, 300, 300)).toHaveLength(300 * KIB);
});

test.each([
  [10_000, 200, "limit on output"],
  [200, 10_000, "disk is nearly full"],
])("with %d KiB of room and a cap of %d KiB, its start and its end are kept", (disk, cap, cause) => {
  const [start, first, , second, end] = kept(1000, disk, cap).split("\n");
  expect([start.length, end.length, end.slice(-KIB, 3 - KIB)]).toEqual([200 * KIB, 128 * KIB, "999"]);
  expect([first, second.replace(/\D/g, "")]).toEqual([expect.stringContaining(cause), String((1000 - 328) * KIB)]);
});

test("past the cap, a bar's redraws do not push out the error before them", () => {
  let text = "";
  const append = (bytes) => {
    text += Buffer.from(bytes).toString();
  };
  const output = new CappedOutput(append, () => 0, 0);
  output.write(Buffer.from("CUDA out of memory\n"));
  for (let n = 0; n < 2000; n++) output.write(Buffer.from(`\r${n} ${"█".repeat(80)}`));
  output.end();
  expect(text).toMatch(/: 0 bytes left out\]\nCUDA out of memory\n\r+1999 █+$/);
});

test("output that the disk refuses is written at the end, once there is room", () => {
  let [text, isFull] = ["", true];
  const append = (bytes) => {
    if (isFull) throw new Error("ENOSPC");
    text += Buffer.from(bytes).toString();
  };
  const output = new CappedOutput(append, () => 0);
  output.write(Buffer.from("last words"));
  isFull = false;
  output.end();
  expect(text).toMatch(/^\n\[tenure: the disk is full.*\]\nlast words$/s);
});
