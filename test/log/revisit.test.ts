import { expect, test } from "vitest";
import { added, counter, counters, user } from "./counters.ts";

/** The total of counter `a` at the view's position, and how many times the log was read to get it. */
async function revisited({ log, view }) {
  await view.catchUp();
  const views = [];
  const range = { from: { position: 1 }, to: view.position, known: view.mark };
  await log.revisit(counters, range, async (each) => views.push(each));
  return { total: views.at(-1).peek(counter, "a"), readings: views.length };
}

test("records that were verified before are read once", async () => {
  const someone = await user();
  for (let count = 0; count < 10; count++) await someone.add("a", [1]);
  expect(await revisited(someone)).toEqual({ total: 10, readings: 1 });
});

test("a forgery among them counts for nothing", async () => {
  const someone = await user();
  await someone.add("a", [1]);
  const tamper = ([record]) => [{ ...record, signature: "0".repeat(128) }];
  await someone.force("counter-a", added(100), { tamper });
  expect(await revisited(someone)).toEqual({ total: 1, readings: 2 });
});

test("nor does a record that has been changed since", async () => {
  let isChanged = false;
  const changed = (record) =>
    isChanged ? { ...record, text: record.text.replace('"amount":2', '"amount":9') } : record;
  const readAll = (store) => (query) => async () => {
    const { right: page } = await store.readAll(query)();
    return { _tag: "Right", right: { ...page, records: page.records.map(changed) } };
  };
  const someone = await user({ wrap: (store) => ({ ...store, readAll: readAll(store) }) });
  await someone.add("a", [1]);
  await someone.add("a", [2]);
  isChanged = true;
  expect(await revisited(someone)).toEqual({ total: 1, readings: 2 });
});
