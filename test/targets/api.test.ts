import { getEventListeners } from "node:events";
import { freePort, missingKey, openTarget, probeReady, providerOf } from "@tenure/targets";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { inTurn, QUOTA_GONE, startModelServer } from "../support/model-server.ts";
import { left, open, openServed, rawStream, right, serve } from "./targets.fixture.ts";

const KEY = "sk-test-0123456789/abcdef";
const keyed = [{ apiKeyEnv: "K" }, { env: { K: `${KEY}\n` } }];
const never = () => new Promise(() => {});

describe.each(["openai", "anthropic"])("a target that speaks %s", (api) => {
  const toolCalls = [
    { name: "weather", arguments: '{"city":"Tromsø"}' },
    { name: "time", arguments: "{}" },
  ];
  const answer = { text: "It is 7 °C 🌧 there.", toolCalls, usage: { inputTokens: 1000, outputTokens: 200 } };
  const price = { input: 3, output: 15 };

  it("streams text, tool calls, usage and cost, and times the first token", async () => {
    const reply = await (await openServed(() => answer, { api, price })).reply();
    expect(reply).toMatchObject({ ...answer, costUsd: 0.006 });
    expect(reply.firstTokenMs).toBeLessThanOrEqual(reply.latencyMs);
  });

  it.each([
    ["the suite asks for no stream", answer, { stream: false }],
    ["the server ignores the request for one", { ...answer, stream: false }, {}],
  ])("reads plain JSON when %s", async (_, scripted, spec) => {
    const reply = await (await openServed(() => scripted, { api, price, ...spec })).reply();
    expect(reply).toMatchObject({ ...answer, costUsd: 0.006 });
    expect(reply.firstTokenMs).toBeUndefined();
  });

  it("lets many calls share one signal, and leaves nothing on it", async () => {
    const warning = vi.spyOn(process, "emitWarning");
    onTestFinished(() => warning.mockRestore());
    const { signal } = new AbortController();
    const { reply } = await openServed(({ prompt }) => prompt, { api });
    const prompts = Array.from({ length: 20 }, (_, n) => `Call ${n}`);
    const replies = await Promise.all(prompts.map((prompt) => reply({ prompt, signal })));
    expect(replies.map(({ text }) => text)).toEqual(prompts);
    expect(getEventListeners(signal, "abort")).toEqual([]);
    expect(warning).not.toHaveBeenCalled();
  });

  it("uses one connection for calls in a row", async () => {
    const { server, ask } = await openServed(inTurn("a", { status: 429 }, "c"), { api });
    for (let call = 0; call < 4; call++) await ask();
    expect([server.requests.length, server.connections]).toEqual([4, 1]);
  });

  it.each([
    ["ends with no finish reason", { fault: "truncate" }, {}, /no finish reason/],
    ["breaks", { fault: "reset" }, {}, /connection to 127\.0\.0\.1:\d+ failed/],
    ["stalls", { fault: "stall" }, { idleTimeoutMs: 30 }, /stalled.*30ms/],
    ["reports an error", { streamError: { type: "api_error", message: "It broke." } }, {}, /It broke\./],
  ])("counts a stream that %s as an infrastructure failure, and hangs up", async (_, fault, spec, message) => {
    const { server, failure } = await openServed(() => ({ text: "half an answer", ...fault }), { api, ...spec });
    expect(await failure()).toMatchObject({ kind: "infrastructure", message: expect.stringMatching(message) });
    await server.requests[0].closed;
  });

  it("hides its key wherever the server repeats it", async () => {
    const echo = ({ index, headers }) => {
      const sent = String(headers.authorization ?? headers["x-api-key"]);
      if (index === 0) return { status: 401, body: { error: { message: `Bad: ${sent} ${encodeURIComponent(sent)}` } } };
      if (index === 1) return { status: 500, body: `${"x".repeat(1975)}${sent}` };
      return { text: sent, toolCalls: [{ name: "f", arguments: JSON.stringify({ sent }) }] };
    };
    const { server, ask } = await openServed(echo, { api, ...keyed[0] }, keyed[1]);
    for (let call = 0; call < 3; call++) {
      const result = JSON.stringify(await ask());
      expect(result).toContain("[redact");
      expect(result).not.toContain("sk-test");
    }
    expect(Object.values(server.requests[0].headers)).toContain(api === "openai" ? `Bearer ${KEY}` : KEY);
  });
});

describe("a failed call", () => {
  it.each([
    [QUOTA_GONE, { kind: "fatal", message: "HTTP 429: You exceeded your current quota." }],
    [
      { status: 429, headers: { "retry-after": "3" } },
      { kind: "rate-limited", retryAfterMs: 3000 },
    ],
    [
      { status: 500, body: "oops" },
      { kind: "infrastructure", message: "HTTP 500: oops" },
    ],
    [
      { status: 502, body: "<html><title>Bad Gateway</title>…" },
      { kind: "infrastructure", message: "HTTP 502: Bad Gateway" },
    ],
    [{ status: 503 }, { kind: "infrastructure", message: "HTTP 503" }],
    [{ status: 529 }, { kind: "rate-limited" }],
    [{ status: 200, body: { error: { message: "Upstream", code: 429 } } }, { kind: "rate-limited" }],
    [
      { status: 200, body: "<title>Sign in</title>" },
      { kind: "infrastructure", message: expect.stringContaining("Sign in") },
    ],
    [{ status: 200, body: { choices: [] } }, { kind: "infrastructure" }],
    [{ status: 200, body: "null" }, { kind: "infrastructure" }],
  ])("%j is classified, is sent once, and leaves the target usable", async (response, expected) => {
    const { server, failure, reply } = await openServed(inTurn(response, "fine"));
    expect(await failure()).toMatchObject(expected);
    expect(server.requests).toHaveLength(1);
    expect((await reply()).text).toBe("fine");
  });

  it("is not an answer that talks of rate limits, or that leaves no allowance", async () => {
    const headers = { "x-ratelimit-remaining-requests": "0", "x-ratelimit-reset-requests": "2s", "retry-after": "2" };
    const { ask } = await openServed(() => ({ text: "429 Too Many Requests", headers }));
    expect(right(await ask())).toMatchObject({
      reply: { text: "429 Too Many Requests" },
      allowances: [{ of: "requests", remaining: 0, fullInMs: 2000 }],
    });
  });

  it.each([
    ["never answers", never],
    ["stalls in mid-stream", () => ({ text: "ab", fault: "stall" })],
  ])("ends at its deadline when the server %s", async (_, script) => {
    const { failure } = await openServed(script, { timeoutMs: 50 });
    expect(await failure()).toEqual({ kind: "infrastructure", message: expect.stringContaining("within 50ms") });
  });

  it("hangs up when it is cancelled, and sends nothing once it is", async () => {
    const { server, failure } = await openServed(never, { timeoutMs: 30 * 86_400_000 });
    const cancel = new AbortController();
    const pending = failure({ signal: cancel.signal });
    await expect.poll(() => server.requests.length).toBe(1);
    cancel.abort();
    expect((await pending).message).toBe("The call was cancelled.");
    await server.requests[0].closed;
    await failure({ signal: cancel.signal });
    expect(server.requests).toHaveLength(1);
  });

  it("names a server that has gone", async () => {
    const { server, failure } = await openServed(() => "");
    await server.close();
    expect(await failure()).toEqual({ kind: "infrastructure", message: expect.stringContaining(`:${server.port}`) });
  });

  it("follows no redirect", async () => {
    const elsewhere = await serve(() => "leaked");
    const location = `${elsewhere.baseUrl}/chat/completions`;
    const { failure } = await openServed(() => ({ status: 307, headers: { location } }), ...keyed);
    expect(await failure()).toEqual({ kind: "fatal", message: expect.stringContaining(location) });
    expect(elsewhere.connections).toBe(0);
  });

  const chunk = `data: {"choices":[{"delta":{"content":"${"x".repeat(2 ** 20)}"}}]}\n\n`;
  it.each([
    ["plain JSON", () => ({ text: "x".repeat(17 * 2 ** 20), stream: false })],
    ["many events", () => rawStream(chunk.repeat(17))],
    ["one endless line", () => rawStream(`data: ${"x".repeat(17 * 2 ** 20)}`)],
  ])("refuses more than 16 MiB as %s", async (_, script) => {
    expect(await (await openServed(script)).failure()).toEqual({
      kind: "subject",
      message: expect.stringContaining("16 MiB"),
    });
  });
});

describe("keys", () => {
  const spec = { kind: "api", name: "t", api: "openai", model: "m", baseUrl: "http://127.0.0.1:{{port}}/v1" };

  it("are missing when unset or blank", () => {
    expect(missingKey({ ...spec, apiKeyEnv: "K" }, { K: " " })).toBe("K is not set");
    expect(missingKey({ ...spec, apiKeyEnv: "K", headersEnv: { org: "O" } }, { K: "k" })).toBe("O is not set");
    expect(missingKey(spec, {})).toBeUndefined();
  });

  it("are sent only when the target names them", async () => {
    const env = { OPENAI_API_KEY: KEY, AZURE: "azure-key" };
    const { server, ask } = await openServed(() => "", { headersEnv: { "Api-Key": "AZURE" } }, { env });
    await ask();
    expect(server.requests[0].headers["api-key"]).toBe("azure-key");
    expect(server.requests[0].headers.authorization).toBeUndefined();
  });

  it("are refused, unquoted, when no header could carry them", async () => {
    const error = left(await openTarget({ ...spec, apiKeyEnv: "K" }, { env: { K: "a\nb" }, folder: "/", port: 1 })());
    expect(error.message).toBe("K holds a line break or another character that no key has. Set it to the key alone.");
  });

  it("leave answers alone when they are mere placeholders", async () => {
    const { reply } = await openServed(() => "The set is EMPTY.", keyed[0], { env: { K: "EMPTY" } });
    expect((await reply()).text).toBe("The set is EMPTY.");
  });
});

describe("a served target", () => {
  const served = (ready) => ({
    ...{ kind: "api", name: "ours", api: "openai", model: "m", baseUrl: "http://127.0.0.1:{{port}}/v1" },
    serve: { ready },
  });

  it("is ready when its path answers 200, and is then called at its port", async () => {
    const server = await serve(() => "served");
    expect(await probeReady(served("/health"), server.port)).toEqual({ ready: true });
    expect(await probeReady(served("/other"), server.port)).toEqual({ ready: false, why: "it answers HTTP 404" });
    expect((await (await open(served("/health"), { port: server.port })).reply()).text).toBe("served");
    await server.close();
    expect(await probeReady(served("/health"), server.port)).toEqual({ ready: false, why: "nothing listens there" });
  });

  it("gets a port that its server can take", async () => {
    const port = await freePort();
    await using server = await startModelServer(() => "", { port });
    expect(server.port).toBe(port);
  });

  it("has a bucket of its own, where others go by host and port", () => {
    const hosted = { kind: "api", name: "h", baseUrl: "https://models.invalid:8443/v1" };
    const specs = [served("/"), hosted, { ...hosted, provider: "p" }, { kind: "command" }];
    expect(specs.map(providerOf)).toEqual(["ours", "models.invalid:8443", "p", undefined]);
  });
});
