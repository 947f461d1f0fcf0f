import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { bundledCaller, listening, open, serve, tempFolder } from "./targets.fixture.ts";

// The name is reserved and resolves nowhere: only the test's proxy ever sees it.
const spec = (scheme) => ({ kind: "api", api: "openai", model: "m", baseUrl: `${scheme}://models.invalid/v1` });

it("sends plain HTTP to the proxy, with the proxy's own password", async () => {
  const proxy = await serve(() => "by proxy");
  const { reply } = await open(spec("http"), { env: { http_proxy: `http://me:pw@127.0.0.1:${proxy.port}` } });
  expect([(await reply()).text, (await reply()).text]).toEqual(["by proxy", "by proxy"]);
  for (const request of proxy.requests) {
    expect(request).toMatchObject({
      url: "http://models.invalid/v1/chat/completions",
      headers: { "proxy-authorization": `Basic ${btoa("me:pw")}` },
    });
  }
});

it("stops the target when the proxy refuses a tunnel, having shown it no key", async () => {
  const seen = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    seen.push({ url, authorization: headers.authorization });
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  const env = { HTTPS_PROXY: `127.0.0.1:${await listening(proxy)}`, K: "secret" };
  const { failure } = await open({ ...spec("https"), apiKeyEnv: "K" }, { env });
  expect(await failure()).toMatchObject({ kind: "fatal", message: "HTTP 407" });
  expect(seen).toEqual([{ url: "models.invalid:443", authorization: undefined }]);
});

it("ends at its deadline when the proxy never opens the tunnel", async () => {
  const proxy = createServer().on("connect", (_, socket) =>
    socket
      .on("error", () => {})
      .resume()
      .on("end", () => socket.end()),
  );
  const { failure } = await open(
    { ...spec("https"), timeoutMs: 50 },
    { env: { HTTPS_PROXY: `127.0.0.1:${await listening(proxy)}` } },
  );
  expect((await failure()).message).toContain("within 50ms");
});

const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;

it.runIf(hasOpenssl)(
  "tunnels TLS over one connection, and only to a server that it trusts (needs openssl)",
  async () => {
    const run = promisify(execFile);
    const folder = tempFolder();
    const newCertificate = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=models.invalid";
    await run("openssl", newCertificate.split(" "), { cwd: folder });
    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name)));
    const relayTo = (port) => (socket) => pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
    const server = await serve(() => "in private");
    const tlsPort = await listening(createTlsServer({ key, cert }, relayTo(server.port)));
    const proxy = createServer().on("connect", (_, socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      relayTo(tlsPort)(socket);
    });
    const env = { HTTPS_PROXY: `127.0.0.1:${await listening(proxy)}` };

    const program = await bundledCaller(spec("https"));
    const { stdout } = await run(process.execPath, [program], {
      env: { ...env, NODE_EXTRA_CA_CERTS: join(folder, "cert") },
    });
    expect(JSON.parse(stdout).map(({ right }) => right.reply.text)).toEqual(["in private", "in private"]);
    expect(server.connections).toBe(1);

    expect((await (await open(spec("https"), { env })).failure()).message).toContain("NODE_EXTRA_CA_CERTS");
    expect(server.requests).toHaveLength(2);
  },
);
