import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpsServer } from "node:https";
import { connect, createServer } from "node:net";
import { extname, join } from "node:path";
import { pipeline } from "node:stream";
import { offerKey, openRelay, probeReady, serverCommand, whyExposed, withServerKey } from "@tenure/targets";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { listening, open, serve, tempFolder } from "./targets.fixture.ts";

const served = (more = {}) => ({
  kind: "api",
  name: "t",
  api: "openai",
  model: "m",
  baseUrl: "http://127.0.0.1:{{port}}/v1",
  serve: { ready: "/health" },
  ...more,
});

it.each([
  ["vllm|serve|m|--port|1", "vllm|serve|m|--port|1|--host|127.0.0.1"],
  ["python|-m|vllm.entrypoints.openai.api_server", "python|-m|vllm.entrypoints.openai.api_server|--host|127.0.0.1"],
  ["sh|-c|vllm serve m --port 1 >log", "sh|-c|vllm serve m --host 127.0.0.1 --port 1 >log"],
  ["vllm|serve|m|--host|{{host}}", "vllm|serve|m|--host|127.0.0.1"],
  ["docker|run|image|vllm|serve|m", "docker|run|image|vllm|serve|m"],
  ["sglang|serve|--api-key|mine", "sglang|serve|--api-key|mine"],
  ["sh|-c|ollama serve & ollama pull m; wait", "sh|-c|ollama serve & ollama pull m; wait"],
  ["llama-server|--port|1", "llama-server|--port|1"],
])("runs %s as %s", (typed, run) => {
  expect(serverCommand(served({ serve: { command: typed.split("|") } })).join("|")).toBe(run);
});

it.each([
  "ollama|serve",
  "env|OLLAMA_HOST={{host}}:{{port}}|/opt/bin/ollama|serve",
  `sh|-c|OLLAMA_MODELS="/my models" exec ollama serve >log 2>&1\n`,
])("runs %j in a private network", (typed) => {
  expect(serverCommand(served({ serve: { command: typed.split("|") } })).join(" ")).toContain("unshare --net");
});

it.each([[["./sglang", "serve", "--port", "1"]], [["sh", "-c", "./sglang serve --port 1 | cat"]]])(
  "gives SGLang its key in a private file, which it then deletes: %j",
  (command) => {
    const cwd = tempFolder();
    const standIn = `#!/bin/sh\nwhile [ "$1" != --config ]; do shift; done\nls -ld "$(dirname "$2")"; echo "$2"; cat "$2"`;
    writeFileSync(join(cwd, "sglang"), standIn, { mode: 0o755 });
    const [program, ...args] = serverCommand(served({ serve: { command } }));
    const env = { PATH: process.env.PATH, TENURE_SERVE_KEY: "it's: #1" };
    const [folder, path, ...yaml] = execFileSync(program, args, { cwd, env, encoding: "utf8" }).split("\n");
    expect([folder.slice(0, 10), extname(path), existsSync(path)]).toEqual(["drwx------", ".yaml", false]);
    expect(yaml).toEqual(["api-key: |-", "  it's: #1", ""]);
  },
);

it.each([
  ["every address", "00000000", 400, true],
  ["every IPv6 address", "0".repeat(32), 400, true],
  ["one interface", "0A00000A", 200, true],
  ["every address", "00000000", 401, false],
  ["loopback", "0100007F", 400, false],
  ["IPv6 loopback", `${"0".repeat(24)}01000000`, 400, false],
])("a server on %s (%s) that answers %i without a key is exposed: %s", async (_, address, status, isExposed) => {
  const { port, origin } = await serve(() => "", { otherStatus: status });
  const table = `  0: ${address}:${port.toString(16).toUpperCase()} 00000000:0000 0A 00000000:00000000\n`;
  expect((await whyExposed(new URL("/ask", origin), async () => table)) !== undefined).toBe(isExposed);
});

it("says at once that a server named with https speaks no TLS", async () => {
  const { port } = await serve(() => "");
  expect(await probeReady(served({ baseUrl: "https://127.0.0.1:{{port}}/v1" }), port)).toMatchObject({
    isLasting: true,
    why: expect.stringContaining("http://"),
  });
});

describe("a worker's relay", () => {
  async function relayed(script) {
    const server = await serve(script);
    const offer = offerKey();
    const relay = await openRelay({ address: "127.0.0.1", serverPort: server.port, publicKey: offer.publicKey });
    onTestFinished(relay.close);
    const callerWith = ({ serverKey, relayKey }, port = relay.port) => {
      const [spec, env] = withServerKey(served({ baseUrl: "https://127.0.0.1:{{port}}/v1", relayKey }), {}, serverKey);
      return open(spec, { env, port });
    };
    return { server, relay, callerWith, key: offer.agree(relay.publicKey) };
  }

  it("passes on only the calls of the other party to its exchange", async () => {
    const { server, relay, callerWith, key } = await relayed(() => "ok");
    const { relayKey } = offerKey().agree(relay.publicKey);
    const strangers = [await callerWith({ ...key, relayKey }), await open(served(), { port: relay.port })];
    for (const { failure } of strangers) expect((await failure()).message).toMatch(/The connection .* failed/);
    expect((await (await callerWith(key)).reply()).text).toBe("ok");
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${relay.env.VLLM_API_KEY}`]);
  });

  it("shows the network no prompt, answer or key, and serves call after call on one connection", async () => {
    const { relay, callerWith, key } = await relayed(() => "a private answer");
    const seen = [];
    let connections = 0;
    const cable = createServer((near) => {
      const far = connect(relay.port, "127.0.0.1");
      connections += 1;
      for (const end of [near, far]) end.on("data", (bytes) => seen.push(bytes));
      pipeline(near, far, near, () => {});
    });
    const { reply } = await callerWith(key, await listening(cable));
    for (const _ of [1, 2]) expect((await reply({ prompt: "a private prompt" })).text).toBe("a private answer");
    expect(Buffer.concat(seen).toString("latin1")).not.toMatch(new RegExp(`private|HTTP|${key.serverKey}`));
    expect(connections).toBe(1);
  });

  it.runIf(spawnSync("openssl", ["version"]).status === 0)(
    "is not mistaken for a server that has a certificate instead (needs openssl)",
    async () => {
      const { callerWith, key } = await relayed(() => "");
      const cwd = tempFolder();
      spawnSync("openssl", "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=x".split(" "), { cwd });
      const [privateKey, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
      const onRequest = vi.fn();
      const { failure } = await callerWith(
        key,
        await listening(createHttpsServer({ key: privateKey, cert }, onRequest)),
      );
      expect((await failure()).message).toMatch(/certificate/);
      expect(onRequest).not.toHaveBeenCalled();
    },
  );

  it("passes on an answer that is larger than its buffers", async () => {
    const text = `${"×".repeat(20_000)} `.repeat(100);
    const { callerWith, key } = await relayed(() => text);
    expect((await (await callerWith(key)).reply()).text === text).toBe(true);
  });

  it("hangs up on the server when its caller does", async () => {
    const { server, callerWith, key } = await relayed(() => ({ text: "ab", fault: "stall" }));
    const stop = new AbortController();
    const asking = (await callerWith(key)).ask({ signal: stop.signal });
    await expect.poll(() => server.requests).toHaveLength(1);
    stop.abort();
    await Promise.all([asking, server.requests[0].closed]);
  });
});
