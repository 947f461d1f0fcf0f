import { randomUUID } from "node:crypto";
import { orThrow } from "@tenure/log";
import { history, JournalTail, journal } from "@tenure/queries";
import fc from "fast-check";
import { expect, test } from "vitest";
import { processOn } from "./in-process.fixture.ts";

async function pagesOf(context, query, tail) {
  const entries = [];
  for (let before = query.before; before !== null; ) {
    const page = await journal(context, { ...query, before }, undefined, tail);
    entries.push(...page.entries);
    before = page.next && Number(page.next);
  }
  return entries;
}

test("the log's pages, across snapshots and inside appends, add up to its history", async () => {
  const { context, write } = await processOn();
  await Promise.all(Array.from({ length: 150 }, (_, n) => write(n % 7 === 0 ? "Needle" : "hay")));
  const all = [];
  for await (const entry of history(context)) all.unshift(entry);
  const whole = await new JournalTail(context.log).read();
  const tail = { ...whole, checks: whole.checks.slice(-40), from: whole.checks.at(-40).records[0].position - 1 };
  const position = fc.integer({ min: 1, max: all.length });
  const queries = fc.record({
    limit: fc.integer({ min: 90, max: 200 }),
    before: position,
    stream: fc.constantFrom("", "task-"),
    search: fc.constantFrom("", "needle"),
  });

  await fc.assert(
    fc.asyncProperty(queries, async (query) => {
      const wanted = all.filter(
        ({ position, stream, data }) =>
          position < query.before && stream.startsWith(query.stream) && (!query.search || data.name === "Needle"),
      );
      expect(await pagesOf(context, query)).toEqual(wanted);
      expect(await pagesOf(context, query, tail)).toEqual(wanted);
    }),
    { numRuns: 12, examples: [[{ limit: 101, before: all.length + 1, stream: "task-", search: "" }]] },
  );
});

test("a task's own records are found with no search through the later ones", async () => {
  const { context, link, write } = await processOn();
  await write("old");
  const [{ stream }] = (await journal(context, { limit: 1 })).entries;
  await Promise.all(Array.from({ length: 50 }, () => write()));
  await context.state.catchUp();
  link.recordsRead = 0;

  const page = await journal(context, { limit: 10, stream });

  expect(link.recordsRead).toBeLessThan(10);
  expect(page).toMatchObject({ entries: [{ type: "TaskCancelled" }, { data: { name: "old" } }], next: null });
});

test("a record that does not verify is listed with its problem", async () => {
  const { context, write } = await processOn();
  await orThrow(
    context.log.store.append("task-forged", -1, [
      { id: randomUUID(), type: "TaskSubmitted", text: "{}", signature: "" },
    ]),
  );
  await write();

  const skipped = await pagesOf(context, { limit: 10, verdict: "skipped" });

  expect(skipped).toMatchObject([{ stream: "task-forged", user: "", problem: { code: "malformed" } }]);
});
