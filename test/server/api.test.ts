import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { jsonLines, ROOT } from "../support/tenure.ts";
import { filledStore, HOSTILE, serve } from "./serving.fixture.ts";

test("the API answers as the commands do, within its OpenAPI document, and writes nothing", async () => {
  const { user, workflow, run } = await filledStore();
  const server = await serve(user, "--projection", join(ROOT, "docs/examples/sdk/claims-by-user.mjs"));
  await server.ready();
  const status = await server.json("/api/status");
  const [{ id: claim }] = status.islands[0].claims;
  const history = await user.history();
  const midRun = history.find(({ type }) => type === "CasesSettled").position;

  const { paths } = await server.json("/openapi.json");
  const ajv = new Ajv2020({ strict: true });
  const untried = new Set(Object.keys(paths));
  const schemaOf = (path) => Object.values(paths[path].get.responses[200].content)[0].schema;
  async function ask(path, id = "", query = "") {
    const { status, headers, body } = await server.get(`${path.replace("{id}", id)}?${query}`);
    expect(status, JSON.stringify(body)).toBe(200);
    expect(headers["tenure-position"]).toMatch(/^\d+$/);
    expect(ajv.validate(schemaOf(path), body), `${path}: ${ajv.errorsText()}`).toBe(true);
    expect(ajv.validate(schemaOf(path), Array.isArray(body) ? [{}] : { stranger: 0 })).toBe(false);
    untried.delete(path);
    return body;
  }

  // What is observed holds the time of asking.
  const logged = (answer) => (answer.observed?.time ? { ...answer, observed: Object.keys(answer.observed) } : answer);
  const pairs = [
    [["status"], "/api/status"],
    [["status", "--at", midRun], "/api/status", "", `at=${midRun}`],
    [["stranded"], "/api/stranded"],
    [["why", claim], "/api/why/{id}", claim.slice(0, 8)],
    [["why", "--units", "0-1"], "/api/why", "", "units=0-1"],
    [["usage"], "/api/usage"],
    [["policy"], "/api/policy"],
    [["tasks"], "/api/tasks"],
    [["runs"], "/api/runs"],
    [["report", run], "/api/runs/{id}", "last"],
    [["report", run, "--at", midRun], "/api/runs/{id}", run, `at=${midRun}`],
    [["compare", `${run}:weak`, run], "/api/compare", "", `baseline=${run}:weak&candidate=${run}`],
  ];
  for (const [command, ...question] of pairs) {
    const [printed, served] = await Promise.all([user.json(...command), ask(...question)]);
    expect(logged(served), command.join(" ")).toEqual(logged(printed));
  }

  expect(await ask("/api/head", "", `at=${midRun}`)).toMatchObject({ position: midRun, began: history[0].time });
  expect((await ask("/api/timeline")).observed.waits).toMatchObject([{ name: "sleep 601", to: null }]);
  expect(await ask("/api/tasks", "", "status=waiting&search=SLEEP")).toMatchObject([{ name: "sleep 601" }]);
  expect((await ask("/api/tasks/{id}", workflow)).rewinds).toMatchObject([{ to: "train" }]);
  expect((await ask("/api/tasks/{id}/output", workflow)).text).toContain(`${HOSTILE}\n100%\n`);
  expect([await ask("/api/tasks/{id}/items", workflow), await ask("/api/tasks/{id}/items/output", workflow)]).toEqual([
    [],
    {},
  ]);
  expect(await ask("/api/tasks/{id}/output", "finetune")).toEqual(await ask("/api/tasks/{id}/output", workflow));
  expect(await ask("/api/runs/{id}/providers", run)).toMatchObject([{ provider: "local", refused: 1 }]);
  expect((await ask("/api/log", "", "limit=1000")).entries).toEqual(history.toReversed());
  expect(await ask("/api/audit")).toMatchObject({ ok: true, events: history.length, position: status.position });
  expect((await ask("/api/audit/latest")).report).toMatchObject({ ok: true, events: history.length });

  const failed = jsonLines(await user.ok("report", run, "--format", "jsonl")).filter(
    ({ outcome }) => outcome === "failed",
  );
  const first = await ask("/api/runs/{id}/cases", run, "outcome=failed&limit=15");
  const second = await ask("/api/runs/{id}/cases", run, `search=CANNOT+say&from=${first.next}`);
  expect([first.cases.length, second.next]).toEqual([15, null]);
  expect([...first.cases, ...second.cases]).toMatchObject(failed);

  const worse = await ask("/api/compare/samples", "", `baseline=${run}:strong&candidate=${run}&limit=100`);
  expect(worse.samples.map(({ candidate }) => candidate.row)).toMatchObject(failed);
  expect(await ask("/api/runs/{id}/replicas", run)).toEqual([]);

  expect(await ask("/api/projections")).toMatchObject([{ name: "claims-by-user", error: null }]);
  expect(Object.values((await ask("/api/projections/{id}", "claims-by-user")).state)).toEqual([2]);

  const stream = await server.listen("?after=0");
  await expect.poll(stream.events).toEqual(history);
  expect(history.every((entry) => ajv.validate(schemaOf("/api/events"), entry))).toBe(true);
  expect([...untried]).toEqual(["/api/events"]);

  const { body: metrics } = await server.get("/metrics");
  expect(metrics).toMatch(/^tenure_units\{island="pool",host=".+",state="busy"\} 3$/m);
  expect(metrics).toContain("\ntenure_queue_tasks 1\n");
  expect(metrics).toContain('\ntenure_stranded_claims{kind="holder-gone"} 0\n');
  expect(metrics).toContain('\ntenure_projection_lag_seconds{projection="fleet"} 0\n');
  expect((await server.json("/api/head")).position).toBe(status.position);
});
