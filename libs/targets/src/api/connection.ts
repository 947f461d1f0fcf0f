import { setMaxListeners } from "node:events";
import type { OutgoingHttpHeaders } from "node:http";
import { urlToHttpOptions } from "node:url";
import type { CallFailure } from "@tenure/evals/calls";
import * as E from "fp-ts/lib/Either.js";
import { CANCELLED } from "../limits.ts";
import { type Destination, openAgents } from "./agents.ts";
import { Exchange, type ExchangeOptions, type Post, STALE } from "./exchange.ts";

interface ConnectionOptions extends ExchangeOptions, Destination {
  readonly headers: OutgoingHttpHeaders;
}

/** Kept-alive sockets to one server. It follows no redirect, so a prompt or key goes nowhere else. */
export interface Connection {
  post<A>(post: Post<A>): Promise<E.Either<CallFailure, A>>;
  close(): void;
}

/** How long each call gets a new socket, after the server was caught closing one that it had offered to keep. */
const DISTRUST_MS = 60_000;

export async function connect(options: ConnectionOptions): Promise<Connection> {
  const { url, headers } = options;
  const http = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const { keeping, fresh } = await openAgents(options, closing.signal);
  // Without `protocol`, a proxy's agent files a tunnel under a name by which it never finds it again.
  const { protocol, hostname, port } = urlToHttpOptions(url);
  let distrustedUntil = 0;
  const distrust = (): void => {
    distrustedUntil = performance.now() + DISTRUST_MS;
  };

  async function post<A>(asked: Post<A>): Promise<E.Either<CallFailure, A>> {
    if (asked.signal.aborted) return E.left(CANCELLED);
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

  return { post, close: () => closing.abort() };
}
