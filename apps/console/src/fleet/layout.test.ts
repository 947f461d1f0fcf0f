import { expect, test } from "vitest";
import { layOut, visible } from "./layout.ts";

const span = (state, from, to, claim) => ({ state, from, to, claim, position: "1" });
const stretchOf = (rows, claims, waits = []) => ({
  from: 0,
  to: 100,
  islands: [
    { id: "pool", host: "here", kind: "gpu", units: rows.map((spans, index) => ({ name: String(index), spans })) },
  ],
  claims,
  waits,
});

test("a claim is one bar for each run of neighbouring units, and keeps each unit's own states", () => {
  const busy = [span("busy", 0, 60, "a"), span("stranded", 60, 100, "a")];
  const idle = [span("idle", 0, 60, "a"), span("stranded", 60, 100, "a")];
  const stretch = stretchOf([busy, idle, [span("drained", 0, 100)], busy], [{ id: "a", from: -50, to: null }]);

  const { bars, patches } = layOut(stretch);

  expect(bars).toMatchObject([
    {
      from: 0,
      to: 100,
      height: 48,
      patches: [
        { span: { state: "stranded" }, height: 48 },
        { span: { state: "idle" }, height: 24 },
      ],
    },
    { from: 0, to: 100, height: 24, patches: [{ span: { state: "stranded" } }] },
  ]);
  expect(patches).toMatchObject([{ span: { state: "drained" } }]);
});

test("waits that overlap get lanes of their own", () => {
  const waits = [
    { from: 0, to: 50 },
    { from: 10, to: null },
    { from: 50, to: 60 },
  ];
  const [first, second, third] = layOut(stretchOf([], [], waits)).waits;
  expect([second.top - first.top, third.top - first.top, second.to]).toEqual([24, 0, 100]);
});

test("ten thousand brief claims in a row are thinned to what a screen can show, but never the one that matters", () => {
  const boxes = Array.from({ length: 10_000 }, (_, n) => ({ top: 0, height: 24, from: n / 100, to: (n + 0.5) / 100 }));

  const shown = visible(boxes, { from: 0, to: 100, top: 0, height: 500 }, (box) => box === boxes[5003]);

  expect(shown.length).toBeLessThan(1000);
  expect(shown).toContain(boxes[5003]);
});
