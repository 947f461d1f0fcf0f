import { expect, test } from "vitest";
import { isExpired, retentionPeriodMs } from "./retention.ts";

const policy = { everyone: { keep: 100 }, users: new Map([["bo", { keep: 1000 }]]) };
const task = (changes = {}) => ({
  status: "Done",
  since: 0,
  content: "erasable",
  spec: {},
  submitter: { key: "ada", name: "ada" },
  ...changes,
});
const expired = (tasks, author = { key: "root", role: "administrator" }) =>
  Object.keys(tasks).filter((id) => isExpired(tasks[id], tasks[tasks[id].spec.parent], { policy, now: 100, author }));

test.each([
  ["has ended too recently", { since: 1 }],
  ["has not ended", { status: "Blocked" }],
  ["is already erased", { content: "erased" }],
  ["was signed at level 1", { content: undefined }],
  ["belongs to a user who keeps content for longer", { submitter: { key: "bo", name: "bo" } }],
])("a task is kept if it %s", (_, changes) => {
  expect(expired({ due: task(), kept: task(changes) })).toEqual(["due"]);
});

test("a child waits for its parent, unless it only names a stranger's task", () => {
  const child = task({ spec: { parent: "parent" } });
  expect(expired({ parent: task({ status: "Running" }), child })).toEqual([]);
  expect(expired({ parent: task({ submitter: { key: "bo", name: "bo" } }), child })).toEqual(["child"]);
});

test("a plain user applies the rule to their own tasks, and a worker to all", () => {
  expect(expired({ due: task() }, { key: "cy", role: "user" })).toEqual([]);
  expect(expired({ due: task() }, { key: "ada", role: "user" })).toEqual(["due"]);
  expect(expired({ due: task() }, { key: "gpu1", role: "worker" })).toEqual(["due"]);
});

test("the shortest time sets how often the rule is applied", () => {
  expect(retentionPeriodMs(policy)).toBe(10);
  expect(retentionPeriodMs({ everyone: {}, users: new Map() })).toBeUndefined();
});
