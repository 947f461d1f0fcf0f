import * as E from "fp-ts/lib/Either.js";
import { expect, it, vi } from "vitest";
import { faultyStore } from "../support/faulty-store.ts";
import { added, checksOf, counter, user } from "./counters.ts";

async function userWithFaults() {
  const link = { fault: undefined, times: Number.POSITIVE_INFINITY };
  const wrap = (store) => faultyStore(store, () => (link.fault && link.times-- > 0 ? link.fault : undefined));
  return { link, ...(await user({ wrap })) };
}

it("decides again after a conflict, so that no update is lost", async () => {
  const first = await user();
  const users = [first, await user({ folder: first.folder }), await user({ folder: first.folder })];
  const double = ({ log, view }) => log.transact(view, counter, "a", (total) => E.right(added(total || 1)));
  await Promise.all(users.flatMap((each) => [double(each), double(each), double(each)]));
  await first.view.catchUp();
  expect(await first.view.load(counter, "a")).toBe(2 ** 8);
});

it("gives commands that queue up together one append, and leaves out one that is refused", async () => {
  const { add, log } = await user();
  const outcomes = await Promise.all([5, -9, -2, 4].map((amount) => add("a", [amount], { sharedAs: "sum" })));
  expect(outcomes.map(({ state, refusal }) => state ?? refusal.code)).toEqual([7, "negative", 7, 7]);
  expect(await checksOf(log)).toEqual(["accepted"]);
});

it("lets no command spoil those that share its append", async () => {
  const { add } = await user();
  const outcomes = await Promise.all([1, "two", 3].map((amount) => add("a", [amount], { sharedAs: "sum" })));
  expect(outcomes.map(({ kind }) => kind)).toEqual(["accepted", "refused", "accepted"]);
});

it("tells each command of a shared append when its fate is unknown, and writes it once", async () => {
  const { link, add, log } = await userWithFaults();
  link.fault = "lost-ack";
  const outcomes = await Promise.all([1, 2].map((amount) => add("a", [amount], { timeoutMs: 0, sharedAs: "sum" })));
  link.fault = undefined;
  for (const { landed } of outcomes) expect(await landed).toEqual({ kind: "accepted", state: 3 });
  expect(await checksOf(log)).toEqual(["accepted"]);
});

it("refuses only on a fresh state, and stores nothing when it does", async () => {
  const first = await user();
  const second = await user({ folder: first.folder });
  await first.add("a", [5]);
  expect(await second.add("a", [-5])).toEqual({ kind: "accepted", state: 0 });
  expect(await second.add("a", [-5])).toMatchObject({ kind: "refused", refusal: { code: "negative" } });
  expect(await checksOf(first.log)).toEqual(["accepted", "accepted"]);
});

it.each(["lost-ack", "lost", "down"])("writes exactly once through a passing fault: %s", async (fault) => {
  const { link, add, log } = await userWithFaults();
  Object.assign(link, { fault, times: 3 });
  expect(await add("a", [1])).toEqual({ kind: "accepted", state: 1 });
  expect(await checksOf(log)).toEqual(["accepted"]);
});

it("says unknown when its time is up, and goes on settling", async () => {
  const { link, add } = await userWithFaults();
  link.fault = "lost-ack";
  const outcome = await add("a", [1], { timeoutMs: 0 });
  expect(outcome.kind).toBe("unknown");
  link.fault = undefined;
  expect(await outcome.landed).toEqual({ kind: "accepted", state: 1 });
});

it("learns that an unknown append has lost its place", async () => {
  const { link, add, folder } = await userWithFaults();
  link.fault = "lost";
  const outcome = await add("a", [1], { timeoutMs: 0 });
  await (await user({ folder })).add("a", [2]);
  link.fault = undefined;
  expect(await outcome.landed).toBe(false);
});

it("throws when the store is down and nothing was written", async () => {
  const { link, add } = await userWithFaults();
  link.fault = "down";
  await expect(add("a", [1], { timeoutMs: 0 })).rejects.toThrow("The store is down.");
});

it.each(["lost-ack", "lost", "down"])("outlasts an outage, and writes once: %s", async (fault) => {
  const { link, add, log } = await userWithFaults();
  link.fault = fault;
  const onOutage = vi.fn(() => {
    link.fault = undefined;
  });
  expect(await add("a", [1], { timeoutMs: 0, outlast: "outages", onOutage })).toEqual({ kind: "accepted", state: 1 });
  expect(onOutage).toHaveBeenCalledOnce();
  expect(await checksOf(log)).toEqual(["accepted"]);
});

it("stops outlasting an outage when its signal aborts", async () => {
  const { link, add } = await userWithFaults();
  link.fault = "lost";
  const stop = new AbortController();
  const options = {
    timeoutMs: 0,
    outlast: "outages",
    signal: stop.signal,
    onOutage: () => setTimeout(() => stop.abort()),
  };
  expect(await add("a", [1], options)).toMatchObject({ kind: "unknown" });
});

it("refuses an append over 1 MiB", async () => {
  const { add } = await user();
  await expect(add("a", Array(3000).fill(1))).rejects.toThrow(/1 MiB/);
});
