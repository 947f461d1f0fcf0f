import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { startModelServer } from "../support/model-server.ts";
import { COMMAND, newUser, start, userWith } from "../support/tenure.ts";
import { numbers, summarised, writeSuite } from "./evals.fixture.ts";

it("runs fewer calls at once than it was asked to, and fails none, under a low limit on open files", async () => {
  await using server = await startModelServer(({ prompt }) => sleep(200, prompt));
  const { folder, env } = newUser();
  const limited = ["-c", 'ulimit -n 200; exec "$@"', "sh", process.execPath, COMMAND];
  const user = userWith(folder, env, (args) => start("sh", [...limited, ...args], { cwd: folder, env }));
  const targets = [
    ...["a", "b"].map((name) => ({ name, api: "openai", model: "m", baseUrl: server.baseUrl })),
    { name: "program", command: "sleep 0.2; cat" },
  ];
  const suite = writeSuite(user, { rows: numbers(150), scorers: [{ type: "regex", value: "." }], targets });
  const run = await summarised(user, "eval", suite, "-j", "450", "--max-retries", "0");
  expect(run.totals).toMatchObject({ passed: 450 });
  expect(run.stderr).toContain("may open only 200 files");
});
