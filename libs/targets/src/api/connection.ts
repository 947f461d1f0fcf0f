import { setMaxListeners } from "node:events";
import type { Agent, AgentOptions, OutgoingHttpHeaders } from "node:http";
import { urlToHttpOptions } from "node:url";
import type { CallFailure } from "@tenure/evals/calls";
import type * as E from "fp-ts/lib/Either.js";
import { filesForIdleSockets } from "../open-files.ts";
import { onread } from "./chunks.ts";
import { Exchange, type ExchangeOptions, type Post, STALE } from "./exchange.ts";

interface ConnectionOptions extends ExchangeOptions {
  readonly headers: OutgoingHttpHeaders;
}

/** Kept-alive sockets to one server. It follows no redirect, so a prompt or key goes nowhere else. */
export interface Connection {
  post<A>(post: Post<A>): Promise<E.Either<CallFailure, A>>;
  close(): void;
}

/** uvicorn and Node close an idle socket after 5 s. Closing it sooner avoids sending a call into that moment. */
const KEEP_ALIVE = { keepAlive: true, timeout: 4000 };

/** How long each call gets a new socket, after the server was caught closing one that it had offered to keep. */
const DISTRUST_MS = 60_000;

const pools = new Set<Agent>();

/** Node would keep only 256 idle sockets for each server, but for any number of servers. */
function shareIdleSockets(): void {
  for (const pool of pools) pool.maxFreeSockets = Math.floor(filesForIdleSockets() / pools.size);
}

async function proxyAgent(url: URL, proxy: URL, pooling: AgentOptions, closing: AbortSignal): Promise<Agent> {
  // The signal reaches sockets that are still waiting for a tunnel, which the agent does not track.
  const options = { ...pooling, signal: closing };
  const { HttpProxyAgent, HttpsProxyAgent } = await import("./proxy-agents.ts");
  return url.protocol === "https:" ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}

export async function connect(options: ConnectionOptions): Promise<Connection> {
  const { url, proxy, headers } = options;
  const http = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const agentOf = async (pooling: AgentOptions): Promise<Agent> =>
    proxy === undefined ? new http.Agent({ ...pooling, onread }) : proxyAgent(url, proxy, pooling, closing.signal);
  const [keeping, fresh] = [await agentOf(KEEP_ALIVE), await agentOf({ keepAlive: false })];
  pools.add(keeping);
  shareIdleSockets();
  // Without `protocol`, a proxy's agent files a tunnel under a name by which it never finds it again.
  const { protocol, hostname, port } = urlToHttpOptions(url);
  let distrustedUntil = 0;
  const distrust = (): void => {
    distrustedUntil = performance.now() + DISTRUST_MS;
  };

  async function post<A>(asked: Post<A>): Promise<E.Either<CallFailure, A>> {
    const agent = performance.now() < distrustedUntil ? fresh : keeping;
    const result = await new Promise<E.Either<CallFailure, A> | typeof STALE>((resolve) => {
      const request = http.request({ method: "POST", protocol, hostname, port, path: asked.path, headers, agent });
      // It offers to keep the socket of a stream, and closes it just after the last chunk.
      request.on("response", (response) => response.headers.server === "llama.cpp" && distrust());
      new Exchange(request, options, asked, resolve);
      request.end(asked.body);
    });
    if (result !== STALE) return result;
    distrust();
    return post(asked);
  }

  return {
    post,
    close() {
      pools.delete(keeping);
      shareIdleSockets();
      keeping.destroy();
      fresh.destroy();
      closing.abort();
    },
  };
}
