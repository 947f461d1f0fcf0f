import { NEW_SCREEN, Tail, withoutRedraws } from "@tenure/host";
import fc from "fast-check";
import { expect, test } from "vitest";
import { screenOf } from "./output-screen.ts";

const shown = async (output, known = []) => (await screenOf(output, known)).text;

const TOKEN = `hf_${"a1B2".repeat(9)}`;

test.each([
  ["a carriage return", "50% of it\r100%\n", "100%of it\n"],
  ["backspaces", "step 1\b2\b3\n", "step 3\n"],
  ["an erased line", "a long line\r\x1b[Kshort\r\n", "short\n"],
  ["two bars", "a 1\nb 1\n\x1b[2Aa 2\nb 2\n", "a 2\nb 2\n"],
  ["a line wider than the screen", `\r${"x".repeat(600)}\n界界\rab\n`, `${"x".repeat(600)}\nab界\n`],
  ["a link and a title", "\x1b]8;;http://x\x1b\\here\x1b]8;;\x1b\\ \x1b]0;title\x07too", "here too"],
  ["a title that never ends", "\x1b]0;title\nError\n", "\nError\n"],
  ["another screen", "\rkept\n\x1b[?1049h\x1bc\x1b[3Jtoo", "kept\ntoo"],
  ["a billion repeats", "\rx\x1b[999999999b\x1b[999999999S\x1b[999999999L", "x"],
  ["the next attempt", `out of memory${NEW_SCREEN}\r\x1b[A\x1b[2Jagain`, "out of memory\nagain"],
  ["a token in two colours", `${TOKEN.slice(0, 9)}\x1b[31m${TOKEN.slice(9)}\x1b[m.`, "[redacted]."],
  ["a token whose start is drawn over", `${TOKEN}\rabc`, "abcdacted]"],
  ["a named secret", "api_key=\x1b[1mhunter22\x1b[m tokens: 1024", "api_key=[redacted] tokens: 1024"],
])("%s is drawn as a terminal would, and safely", async (_, output, text) => {
  expect(await shown(output)).toBe(text);
});

test("styles cover the text that they were set for", async () => {
  expect(await screenOf("a \x1b[1;31mred\x1b[0m \x1b[38;5;196;48;2;0;1;2mb\x1b[m\n", [])).toEqual({
    text: "a red b\n",
    styles: [
      { start: 2, end: 5, colour: 1, bold: true },
      { start: 6, end: 7, colour: "#ff0000", background: "#000102" },
    ],
  });
});

const CODES = [
  "\r",
  "\r",
  "\n",
  "\b",
  "\x1b[A",
  "\x1b[2F",
  "\x1b[B",
  "\x1b[G",
  "\x1b[K",
  "\x1b[2K",
  "\x1b[J",
  "\x1b[H",
];
const STYLES = ["\x1b[31m", "\x1b[1m", "\x1b[0m", "\x1b[32m"];
const JUMPS = ["\x1b[H", "\x1b[99;2H", "\x1b[H\x1b[2J", "\x1b8", "\x1b[u\x1b[s"];
const outputsOf = (...codes) =>
  fc
    .array(fc.constantFrom(...codes, ...STYLES, "a", "bb", "█▌c", "dddddd"), { maxLength: 40, size: "max" })
    .map((parts) => parts.join(""));
const outputs = fc.oneof(
  outputsOf(...CODES),
  fc.constantFrom(...JUMPS).chain((jump) => outputsOf(...CODES, "\n", "\x1b7", ...Array(6).fill(jump))),
);

test("dropping the redraws from any piece of a stream changes nothing on the screen", () =>
  fc.assert(
    fc.asyncProperty(outputs, fc.nat(), fc.nat(), async (output, a, b) => {
      const [from, to] = [a, b].map((n) => n % (output.length + 1)).sort((x, y) => x - y);
      const screen = (middle) => screenOf(`\r${output.slice(0, from)}${middle}${output.slice(to)}end`, []);
      const piece = output.slice(from, to);
      expect(await screen(withoutRedraws(piece))).toEqual(await screen(piece));
    }),
    { numRuns: 100, examples: [["\x1b[2F\bdddddd\x1b[2Kc", 3, 16]] },
  ));

test.each([
  ["tqdm", (n) => `\r${n}/9999 |${"█".repeat(n % 40).padEnd(40)}|`],
  ["nested tqdm", (n) => `${n % 10 === 0 ? `\router ${n}` : ""}\n\rinner ${n}\x1b[A`],
  ["a coloured bar", (n) => `\r\x1b[32m${n}\x1b[0m/9999\x1b[K`],
  ["Keras", (n) => `${"\b".repeat(12)}\r${n}/9999 [=>]`],
  ["backspaces", (n) => `${String(n).padStart(4)}\b\b\b\b`],
  ["two lines", (n) => `one ${n}\ntwo ${n}\n\x1b[2A`],
  ["rich", (n) => `${n > 0 ? "\r\x1b[2K\x1b[1A\x1b[2K" : ""}one ${n}\ntwo ${n}`],
  ["a saved cursor", (n) => `${n > 0 ? "\x1b8" : "\x1b7"}one ${n}\ntwo ${n}\n`],
  ["a cursor that is saved each time", (n) => `\x1b[s${n}/9999\x1b[u`],
  ["the last row", (n) => `\x1b[100;1H${n}/9999`],
])("10,000 updates of %s push nothing out of a tail", async (_, update) => {
  const tail = new Tail(1024, 10);
  tail.add("CUDA out of memory\n");
  for (let n = 0; n < 10_000; n++) tail.add(update(n));
  const { text, omittedBytes } = tail.read();
  expect([await shown(text), omittedBytes]).toEqual([expect.stringMatching(/^CUDA out of memory\n.*9999/s), 0]);
});

test("a tail is cut between lines or words, so that no half of a token is left", () => {
  for (const space of ["\n", " "]) {
    const tail = new Tail(TOKEN.length);
    tail.add(`start ${TOKEN}${space}the end`);
    expect(tail.read()).toEqual({ text: "the end", omittedBytes: TOKEN.length + 7 });
  }
});
