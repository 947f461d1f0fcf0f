import { once } from "node:events";
import type { RequestOptions } from "node:https";
import { type AddressInfo, createServer } from "node:net";
import { messageOf } from "@tenure/contracts";
import type { ApiTarget } from "@tenure/evals/suite";
import { baseUrlOf } from "../address.ts";
import { headersOf } from "../api/target.ts";
import type { Environment } from "../secrets.ts";
import { callerTls } from "./tls.ts";

/** A server may take minutes to bind its port. Until then, the system could offer that port for another replica. */
const givenPorts: number[] = [];
const REMEMBERED_PORTS = 1000;

/** A loopback port that was free a moment ago. Another process may yet take it, so be ready to try again. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  if (givenPorts.includes(port)) return freePort();
  if (givenPorts.push(port) > REMEMBERED_PORTS) givenPorts.shift();
  return port;
}

/** A server that is loading a model may accept a connection and then say nothing. */
const PROBE_TIMEOUT_MS = 5000;

/** Sends one request with no body, past any proxy. */
export async function statusOf(url: URL, options: RequestOptions): Promise<number> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  return new Promise((resolve, reject) => {
    const asking = request(url, { agent: false, timeout: PROBE_TIMEOUT_MS, ...options }, ({ statusCode = 0 }) => {
      resolve(statusCode);
      asking.destroy();
    });
    asking.on("timeout", () => asking.destroy(new Error("it does not answer")));
    asking.on("error", reject).end();
  });
}

type Readiness =
  | { readonly ready: true }
  /** `isLasting` says that waiting will not help. */
  | { readonly ready: false; readonly why: string; readonly isLasting?: true };

function unreadiness(error: NodeJS.ErrnoException): Readiness {
  const { code = "" } = error;
  if (code === "ECONNREFUSED" || code === "ECONNRESET") return { ready: false, why: "nothing listens there" };
  if (!/CERT|SIGNATURE/.test(code)) return { ready: false, why: messageOf(error) };
  const why = `${messageOf(error)}. Its certificate must name the host in baseUrl, and NODE_EXTRA_CA_CERTS its authority`;
  return { ready: false, why, isLasting: true };
}

const NO_TLS: Readiness = {
  ready: false,
  why: "it does not speak TLS. Start its baseUrl with http://",
  isLasting: true,
};

/** Some servers meet a TLS greeting with silence, so only an answer in plain HTTP proves it. nginx's 400 is the opposite. */
const speaksPlainHttp = (url: URL, signal: AbortSignal | undefined): Promise<boolean> =>
  statusOf(new URL(url.href.replace("https:", "http:")), { signal }).then(
    (status) => status !== 400,
    () => false,
  );

interface Probing {
  readonly env?: Environment;
  readonly signal?: AbortSignal;
}

/** Asks the server of a `serve` target once whether it is ready: any 2xx means yes. */
export function probeReady(spec: ApiTarget, port: number, { env = {}, signal }: Probing = {}): Promise<Readiness> {
  const url = new URL(spec.serve?.ready ?? "/", baseUrlOf(spec, port));
  return statusOf(url, { signal, headers: headersOf(spec, env), ...callerTls(spec) }).then(
    (status): Readiness => (status < 300 ? { ready: true } : { ready: false, why: `it answers HTTP ${status}` }),
    async (error) => (url.protocol === "https:" && (await speaksPlainHttp(url, signal)) ? NO_TLS : unreadiness(error)),
  );
}
