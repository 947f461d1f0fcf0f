import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../support/model-server.ts";
import { newUser } from "../support/tenure.ts";
import { serve } from "./serving.fixture.ts";

test("a run's figures follow it as it goes, and a resume counts no case twice", async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  let isMended = false;
  const models = await startModelServer(async ({ prompt }) => {
    if (prompt === "slow") await released;
    return prompt === "broken" && !isMended ? { status: 500 } : "yes";
  });
  onTestFinished(() => models.close());
  const user = newUser();
  const samples = ["quick", "slow", "broken"].map((question) => ({ question, expected: "yes" }));
  const suite = {
    name: 'a "quoted" name',
    evals: [{ name: "agree", samples, prompt: "{{question}}", scorers: [{ type: "equals" }] }],
    targets: [{ name: "model", api: "openai", model: "m", baseUrl: models.baseUrl, provider: "local" }],
    concurrency: { global: 4, maxRetries: 0 },
  };
  const running = user.start("eval", user.write("suite.json", JSON.stringify(suite)));
  const server = await serve(user);
  const totals = async () => (await server.get("/api/runs/last")).body.totals;

  await expect.poll(totals).toMatchObject({ passed: 1, errored: 1, pending: 1 });
  await server.ready();
  const { body: metrics, headers } = await server.get("/metrics");
  const { position } = await server.json("/api/head");
  expect(headers["content-type"]).toContain("version=0.0.4");
  expect(metrics).toMatch(/^tenure_provider_limit\{run=".*",suite="a \\"quoted\\" name",provider="local"\} 4$/m);
  expect(metrics).toMatch(/^tenure_run_cases\{.*outcome="pending"\} 1$/m);

  release();
  expect((await running.done).code).toBe(3);
  expect(await totals()).toMatchObject({ passed: 2, errored: 1 });
  isMended = true;
  const resumed = await user.json("eval", "--resume", "last");

  expect(await server.json("/api/runs/last")).toEqual(resumed);
  expect((await server.json("/api/runs/last?at=0s")).totals).toMatchObject({ passed: 3, errored: 0 });
  expect((await server.json(`/api/runs/last?at=${position}`)).totals).toMatchObject({ passed: 1, pending: 1 });
  expect((await server.get("/metrics")).body).not.toContain("tenure_run_cases{");
});
