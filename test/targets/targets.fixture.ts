import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Reply } from "@tenure/evals/calls";
import { openTarget } from "@tenure/targets";
import { build } from "esbuild";
import { expect, onTestFinished } from "vitest";
import { startModelServer } from "../support/model-server.ts";

export function right(either) {
  if (either._tag === "Left") throw new Error(`Expected success, but: ${either.left.message}`);
  return either.right;
}

export function left(either) {
  if (either._tag === "Right") throw new Error(`Expected a failure, but: ${JSON.stringify(either.right)}`);
  return either.left;
}

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tenure-targets-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Opens a target with nothing from the real environment but PATH, so that no real key or proxy is in reach. */
export async function open(spec, { env = {}, ...context } = {}) {
  const opening = openTarget(
    { name: "t", ...spec },
    { env: { PATH: process.env.PATH, ...env }, folder: tmpdir(), ...context },
  );
  const target = right(await opening());
  onTestFinished(() => target.close());
  const ask = ({ prompt = "Say it.", signal = new AbortController().signal, ...call } = {}) =>
    target.call({ messages: [{ role: "user", content: prompt }], fields: {}, params: {}, ...call }, signal)();
  return {
    ask,
    failure: async (call = {}) => left(await ask(call)),
    async reply(call = {}) {
      const { reply } = right(await ask(call));
      expect(Reply.is(reply), "the reply can be recorded").toBe(true);
      return reply;
    },
  };
}

/** Gives its port. */
export async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

export async function serve(script, options = {}) {
  const server = await startModelServer(script, options);
  onTestFinished(() => server.close());
  return server;
}

/** A scripted server, and a target that calls it. */
export async function openServed(script, spec = {}, context = {}) {
  const server = await serve(script);
  return {
    server,
    ...(await open({ kind: "api", api: "openai", model: "m", baseUrl: server.baseUrl, ...spec }, context)),
  };
}

/** A response whose stream is exactly `text`. */
export const rawStream = (text) => ({ status: 200, headers: { "content-type": "text/event-stream" }, body: text });

export const events = (...payloads) =>
  rawStream(payloads.map((payload) => `data: ${JSON.stringify(payload)}\n\n`).join(""));

/** A process that has ended but is not yet reaped counts as gone. */
export function isRunning(pid) {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Builds a program, bundled as the command is, that calls a target twice and prints the results as JSON. */
export async function bundledCaller(spec) {
  const contents = `import { openTarget } from "@tenure/targets";
    const opened = await openTarget(${JSON.stringify(spec)}, { env: process.env, folder: "." })();
    if (opened.left) throw opened.left;
    const call = opened.right.call({ messages: [] }, new AbortController().signal);
    console.log(JSON.stringify([await call(), await call()]));
    await opened.right.close();`;
  const outdir = tempFolder();
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    outExtension: { ".js": ".mjs" },
    outdir,
  });
  return join(outdir, "stdin.mjs");
}
