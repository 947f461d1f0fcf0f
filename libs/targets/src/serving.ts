import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { messageOf } from "@tenure/contracts";
import type { ApiTarget } from "@tenure/evals/suite";
import { baseUrlOf } from "./address.ts";

/** A loopback port that was free a moment ago. Another process may yet take it, so be ready to try again. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A server that is loading a model may accept a connection and then say nothing. */
const PROBE_TIMEOUT_MS = 5000;

export type Readiness = { readonly ready: true } | { readonly ready: false; readonly why: string };

/** Asks the server of a `serve` target, once and past any proxy, whether it is ready: any 2xx means yes. */
export async function probeReady(spec: ApiTarget, port: number, signal?: AbortSignal): Promise<Readiness> {
  const url = new URL(spec.serve?.ready ?? "/", baseUrlOf(spec, port));
  const { get } = await import("node:http");
  return new Promise((resolve) => {
    const request = get(url, { agent: false, signal, timeout: PROBE_TIMEOUT_MS }, ({ statusCode = 0 }) => {
      resolve(statusCode < 300 ? { ready: true } : { ready: false, why: `it answers HTTP ${statusCode}` });
      request.destroy();
    });
    request.on("timeout", () => request.destroy(new Error("it does not answer")));
    request.on("error", (error: NodeJS.ErrnoException) => {
      resolve({ ready: false, why: error.code === "ECONNREFUSED" ? "nothing listens there" : messageOf(error) });
    });
  });
}
