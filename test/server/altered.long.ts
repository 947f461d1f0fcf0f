import { join } from "node:path";
import { verifyLog, verifyTask } from "@tenure/archive";
import { Alterations } from "@tenure/projections";
import { openRuntime } from "@tenure/sdk/open";
import { Connection } from "@tenure/store-sqlite";
import { expect, onTestFinished, test } from "vitest";
import { alter } from "./altering.fixture.ts";
import { filledStore, serve } from "./serving.fixture.ts";

test("whichever record is altered, it alone is named, by every answer that rests on it", async () => {
  const { user, workflow, run } = await filledStore();
  const history = await user.history();
  const runtime = await openRuntime({ env: user.env });
  onTestFinished(runtime.close);
  async function named(verify) {
    const alterations = new Alterations();
    await verify({ alterations });
    return alterations.list().map(({ position }) => position);
  }

  for (const { position, stream, type } of history) {
    const restore = alter(user.home, position);
    expect(await named((onlookers) => verifyLog(runtime.log, onlookers)), type).toEqual([position]);
    if (stream.endsWith(workflow))
      expect(await named((onlookers) => verifyTask(runtime.log, workflow, onlookers)), type).toEqual([position]);
    restore();
  }

  const server = await serve(user);
  const paths = {
    task: `/api/tasks/${workflow}`,
    run: `/api/runs/${run}`,
    runs: "/api/runs",
    status: "/api/status",
    tasks: "/api/tasks?search=nothing",
  };
  async function warnedOf(position) {
    const answers = await Promise.all(Object.values(paths).map((path) => server.get(path)));
    return Object.keys(paths).filter((_, index) => answers[index].headers["tenure-altered"] === position);
  }
  expect(await warnedOf(undefined)).toEqual(Object.keys(paths));

  for (const [stream, wanted] of [
    [`task-${workflow}`, ["task", "status", "tasks"]],
    [`run-${run}`, ["run", "runs"]],
    ["island-pool", ["task", "status", "tasks"]],
    ["host-", ["status", "tasks"]],
  ]) {
    const { position } = history.findLast((entry) => entry.stream.startsWith(stream));
    const restore = alter(user.home, position);
    await expect
      .poll(async () => await warnedOf(position), { message: stream })
      .toEqual(expect.arrayContaining(wanted));
    if (!wanted.includes("run")) expect(await warnedOf(position)).not.toContain("run");
    expect(await server.json("/api/head")).toMatchObject({ altered: [{ position }] });
    expect((await server.get("/metrics")).body).toContain("\ntenure_log_altered_records 1\n");
    restore();
  }

  const [, removed, next] = history.filter(({ stream }) => stream === `task-${workflow}`);
  const database = new Connection(join(user.home, "log.db"));
  database.exec(`PRAGMA busy_timeout = 30000; DELETE FROM events WHERE position = ${removed.position}`);
  database.close();
  await expect
    .poll(async () => (await server.get(paths.task)).body.altered)
    .toMatchObject([{ position: next.position, code: "missing" }]);
  expect((await server.json("/api/tasks")).filter(({ altered }) => altered)).toMatchObject([{ task: workflow }]);
});
