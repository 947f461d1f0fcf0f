import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { jsonLines, newUser, ROOT, type User } from "../support/tenure.ts";
import { isAlive } from "./evals.fixture.ts";

export const served = (name: string, file: string, field: string, more = {}) => ({
  name,
  api: "openai",
  model: name,
  serve: {
    needs: { units: 2 },
    command: [process.execPath, join(ROOT, "test/support/replay-server.mjs"), "{{port}}", file, field],
    ...more,
  },
});

/** Has an island that fits one server at a time. */
export async function userWithIsland(fault = "") {
  const user = newUser({ REPLAY_TRACE: "trace.jsonl", REPLAY_FAULT: fault });
  user.write("trace.jsonl", "");
  await user.ok("island", "add", "rig", "--units", "3");
  return user;
}

export const traceOf = (user: User) => jsonLines(readFileSync(join(user.folder, "trace.jsonl"), "utf8"));
export const startsIn = (user: User) => traceOf(user).filter((entry) => entry.started);

export async function expectNothingHeld(user: User) {
  expect((await user.json("status")).islands).toMatchObject([{ free: ["0", "1", "2"], claims: [] }]);
  expect(startsIn(user).filter(({ started }) => isAlive(started))).toEqual([]);
}
