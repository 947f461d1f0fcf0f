import fc from "fast-check";
import { expect, test } from "vitest";
import { mayBeNew } from "./pid-counter.ts";

test("every pid that a kernel gives out may be new, also when its counter wraps or laps", () => {
  const PIDS = 60;
  const pid = fc.integer({ min: 1, max: PIDS });
  fc.assert(
    fc.property(fc.uniqueArray(pid, { maxLength: 20 }), pid, fc.nat(150), (inUse, start, forks) => {
      const given: number[] = [];
      let last = start;
      while (given.length < forks) {
        last = (last % PIDS) + 1;
        if (!inUse.includes(last)) given.push(last);
      }
      const mostForks = (PIDS - inUse.length) / 2;
      const missed = given.filter(
        (each) => !mayBeNew(each, { last: start, forks: 7 }, { last, forks: 7 + forks }, mostForks),
      );
      expect(missed).toEqual([]);
    }),
  );
});

test("a pid that the counter has not come by is not new", () => {
  const news = (from: number, to: number) =>
    [5, 15, 25].filter((pid) => mayBeNew(pid, { last: from, forks: 0 }, { last: to, forks: 9 }, 10));
  expect([news(10, 20), news(20, 10), news(15, 15)]).toEqual([[15], [5, 25], []]);
});
