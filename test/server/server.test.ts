import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { fleetProjection } from "@tenure/projections";
import { describe, expect, test } from "vitest";
import { served } from "./in-process.fixture.ts";
import { open } from "./serving.fixture.ts";

const TOKEN = "correct-horse-battery";
const namesIn = (events) => events.flatMap(({ data }) => data.name ?? []);

describe("who is answered", () => {
  test("only a request that names this server", async () => {
    const server = await served({ allowedHosts: ["Tenure.Example"] });
    const statusFor = async (host) => (await server.get("/api/status", { headers: { host } })).status;

    for (const host of ["localhost:1", "LOCALHOST.", "127.0.0.1", "[::1]:80", "tenure.example:443"])
      expect(await statusFor(host), host).toBe(200);
    for (const host of ["rebound.example", "localhost.rebound.example", "127.0.0.1.rebound.example", "a b"])
      expect(await statusFor(host), host).toBe(403);
  });

  test("with a token set, only probes go without it", async () => {
    const server = await served({ token: TOKEN });
    const statusFor = async (path, authorization = "") =>
      (await server.get(path, { headers: { authorization } })).status;

    for (const path of [
      "/",
      "/api/status",
      "/api/events",
      "/metrics",
      "/openapi.json",
      "/healthz/../metrics",
      "/nothing",
    ]) {
      expect([await statusFor(path), await statusFor(path, `Bearer ${TOKEN}!`)], path).toEqual([401, 401]);
    }
    expect(await statusFor("/metrics", `bearer ${TOKEN}`)).toBe(200);
    expect(await statusFor("/healthz")).toBe(200);
  });

  test("a script is offered Basic, and a browser gets a session that is neither the token nor a cookie", async () => {
    const server = await served({ token: TOKEN });
    const ask = (headers) => server.get("/api/head", { headers });
    const headers = { "content-type": "application/json" };
    const signIn = (token) =>
      fetch(`${server.url}/session`, { method: "POST", headers, body: JSON.stringify({ token }) });

    expect((await ask({})).headers["www-authenticate"]).toBe('Basic realm="Tenure", Bearer');
    expect((await ask({ "tenure-session": "none" })).headers["www-authenticate"]).toBe("Bearer");
    expect((await ask({ authorization: `Basic ${btoa(`anyone:${TOKEN}`)}` })).status).toBe(200);
    expect([(await signIn("wrong")).status, (await signIn(7)).status]).toEqual([403, 403]);

    const granted = await signIn(TOKEN);
    const { session } = await granted.json();
    expect(granted.headers.get("set-cookie")).toBe(null);
    expect(session).not.toContain(TOKEN);
    expect((await ask({ "tenure-session": session })).status).toBe(200);
    expect((await ask({ "tenure-session": `9${session}` })).status).toBe(401);
  });

  test("every parameter that the OpenAPI document lists is taken", async () => {
    const server = await served();
    await server.write("task");
    const [{ task }] = await server.json("/api/tasks");
    const sampleOf = ({ name, schema }) =>
      ({ id: task, idle: "1m" })[name] ?? schema.enum?.[0] ?? schema.minimum ?? "1";

    for (const [path, { get }] of Object.entries((await server.json("/openapi.json")).paths)) {
      const query = get.parameters.filter((each) => each.in === "query").map((each) => [each.name, sampleOf(each)]);
      const response = await open(`${server.url}${path.replace("{id}", task)}?${new URLSearchParams(query)}`);
      // A sample may name nothing, which is a 404.
      expect([200, 404], `${path}: ${response.statusCode === 200 || (await text(response))}`).toContain(
        response.statusCode,
      );
    }
  });

  test.each([
    ["POST", "/api/status", 405, "read-only"],
    ["GET", "/api/status?at=yesterday-ish", 400, "is not a moment"],
    ["GET", "/api/status?at=999", 400, "The log ends at position"],
    ["GET", "/api/status?at=2999-01-01", 400, "is in the future"],
    ["GET", "/api/status?At=1", 400, "This takes at, atLeast"],
    ["GET", "/api/status?at=1&at=2", 400, "only once"],
    ["GET", "/api/log?limit=1001", 400, "from 1 to 1000"],
    ["GET", "/api/compare?baseline=last", 400, "Give candidate"],
    ["GET", "/api/why/%E0%A4", 400, "not a valid url"],
    ["GET", "/api/why/nobody", 404, "No claim or task or island"],
    ["GET", "/", 404, "built without the console"],
  ])("%s %s is refused with its cause", async (method, path, status, cause) => {
    const server = await served();
    expect(await server.get(path, { method })).toMatchObject({
      status,
      body: { error: expect.stringContaining(cause) },
    });
  });
});

describe("positions", () => {
  test("a time's zone may be typed into the address with a bare plus", async () => {
    const server = await served();
    expect(await server.json("/api/head?at=2020-03-01T14:30:00+02:00")).toMatchObject({
      time: "2020-03-01T12:30:00.000Z",
    });
  });

  test("a caller who asks for a position not yet reached is answered once it is", async () => {
    const server = await served({ timing: { timeoutMs: 60_000 } });
    const wanted = Number((await server.json("/api/head")).position) + 2;

    const asked = server.get(`/api/tasks?atLeast=${wanted}`);
    await server.json("/healthz");
    await server.write("awaited");

    expect((await asked).body).toMatchObject([{ name: "awaited" }]);
    expect(Number((await asked).headers["tenure-position"])).toBeGreaterThanOrEqual(wanted);
  });

  test("or is told how far this copy has come", async () => {
    const server = await served({ timing: { timeoutMs: 20 } });
    const refusal = { error: expect.stringContaining("has not reached position 999") };
    expect(await server.get("/api/status?atLeast=999")).toMatchObject({
      status: 503,
      headers: { "retry-after": "1" },
      body: refusal,
    });
  });

  test("a new copy starts from the snapshots, and does not read the log again", async () => {
    const first = await served();
    await Promise.all(Array.from({ length: 100 }, () => first.write()));
    const { position } = await first.json("/api/head");
    await expect.poll(async () => (await first.get("/metrics")).body.split(`} ${position}\n`)).toHaveLength(4);

    const second = await served({}, first.home);
    await second.ready();

    expect(second.link.recordsRead).toBeLessThan(20);
    expect(await second.json("/api/tasks")).toHaveLength(100);
  });

  test("snapshots that are cleared under a running server change no answer", async () => {
    const server = await served();
    await server.write("kept");
    await server.json("/api/tasks");
    server.context.state.save();

    server.context.log.forget(fleetProjection);

    expect(await server.json("/api/tasks")).toMatchObject([{ name: "kept" }]);
  });
});

describe("the event stream", () => {
  test("starts at the present, and resumes inside an append with nothing lost or repeated", async () => {
    const server = await served();
    await server.write("before");
    const live = await server.listen();
    await server.write("first");
    await expect.poll(() => live.events().map(({ type }) => type)).toEqual(["TaskSubmitted", "TaskCancelled"]);
    const [submitted, cancelled] = live.events();
    live.response.destroy();
    await server.write("second");

    const resumed = await server.listen("?after=0", { headers: { "last-event-id": submitted.position } });

    await expect
      .poll(resumed.events)
      .toMatchObject([cancelled, { data: { name: "second" } }, { type: "TaskCancelled" }]);
  });

  test("a client that stops reading is dropped, and holds nobody back", async () => {
    const server = await served({ timing: { stallMs: 300 } });
    const streams = async () => /^tenure_event_streams (\d+)$/m.exec((await server.get("/metrics")).body)[1];
    const stalled = await open(`${server.url}/api/events`);
    expect(await streams()).toBe("1");

    // More than the sockets' buffers hold.
    for (let count = 0; count < 16; count++) await server.write("x".repeat(900_000));

    await expect.poll(streams).toBe("0");
    expect(stalled.complete).toBe(false);
  });

  test("clients that vanish, or never finish asking, leave nothing behind and do not keep it from closing", async () => {
    const server = await served({ timing: { heartbeatMs: 10 } });
    const [staying, ...leaving] = await Promise.all(Array.from({ length: 20 }, () => server.listen()));
    const halfAsked = connect(Number(new URL(server.url).port), "127.0.0.1").on("error", () => {});
    halfAsked.resume().write("GET /api/status HTTP/1.1\r\n");
    const hungUp = new Promise((done) => halfAsked.on("close", done));

    for (const { response } of leaving) response.socket.resetAndDestroy();

    await expect.poll(async () => (await server.get("/metrics")).body).toContain("\ntenure_event_streams 1\n");
    await expect.poll(staying.received).toContain("\n:\n\n");
    await Promise.all([server.close(), hungUp]);
    expect(server.said).toEqual([]);
  });
});

test("while the store is away it says so and stays up, and afterwards it carries on", async () => {
  const server = await served();
  await server.ready();
  const stream = await server.listen();

  server.link.isCut = true;
  await server.write("meanwhile");

  await expect.poll(() => server.said).toContain('The projection "log" cannot follow the log. The store is away.');
  expect(await server.get("/api/status")).toMatchObject({ status: 503, body: { error: "The store is away." } });
  expect([(await server.get("/healthz")).status, (await server.get("/readyz")).status]).toEqual([200, 503]);
  const { body: metrics } = await server.get("/metrics");
  expect(metrics).toContain("\ntenure_store_up 0\n");
  expect(metrics).toMatch(/^tenure_projection_lag_seconds\{projection="log"\} (?!0$)/m);
  expect(metrics).not.toContain("tenure_queue_tasks");

  server.link.isCut = false;

  await server.ready();
  await expect.poll(() => namesIn(stream.events())).toEqual(["meanwhile"]);
});
