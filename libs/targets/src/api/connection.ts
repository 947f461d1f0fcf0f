import { setMaxListeners } from "node:events";
import type { Agent, ClientRequest, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { urlToHttpOptions } from "node:url";
import { formatDuration } from "@tenure/contracts";
import type { CallFailure } from "@tenure/evals/calls";
import * as E from "fp-ts/lib/Either.js";
import { CANCELLED, startTimer, watchDeadline } from "../limits.ts";

/** Takes a response's body as it arrives. */
export interface BodyReader<A> {
  /** `enough` ends the exchange. `complete` says that only the end of the body is still to come. */
  feed(text: string): "more" | "complete" | "enough";
  /** `interruption` is given when the body broke off. What came before it may still be a whole answer. */
  end(interruption?: CallFailure): E.Either<CallFailure, A>;
}

export interface Post<A> {
  readonly path: string;
  readonly body: string;
  readonly signal: AbortSignal;
  read(response: IncomingMessage): BodyReader<A>;
}

export interface ConnectionOptions {
  readonly url: URL;
  readonly proxy: URL | undefined;
  readonly headers: OutgoingHttpHeaders;
  readonly timeoutMs: number;
  readonly idleTimeoutMs: number;
}

/** Kept-alive sockets to one server. It follows no redirect, so a prompt or key goes nowhere else. */
export interface Connection {
  post<A>(post: Post<A>): Promise<E.Either<CallFailure, A>>;
  close(): void;
}

/** uvicorn and Node close an idle socket after 5 s. Closing it sooner avoids sending a call into that moment. */
const KEEP_ALIVE = { keepAlive: true, timeout: 4000 };

/** How long a complete answer waits for the end of its body, which lets the socket be used again. */
const LINGER_MS = 500;

async function proxyAgent(url: URL, proxy: URL, closing: AbortSignal): Promise<Agent> {
  // The signal reaches sockets that are still waiting for a tunnel, which the agent does not track.
  const options = { ...KEEP_ALIVE, signal: closing };
  const { HttpProxyAgent, HttpsProxyAgent } = await import("./proxy-agents.ts");
  return url.protocol === "https:" ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}

function broken({ url, proxy }: ConnectionOptions, error: NodeJS.ErrnoException): CallFailure {
  const route = proxy === undefined ? url.host : `${url.host} through the proxy ${proxy.host}`;
  const cause = error.message === "aborted" ? "it closed before the answer was complete" : error.message || error.code;
  const hint = /CERT|SIGNATURE/.test(error.code ?? "") ? " To trust your own authority, set NODE_EXTRA_CA_CERTS." : "";
  return { kind: "infrastructure", message: `The connection to ${route} failed: ${cause?.trim()}.${hint}` };
}

const stalled = (idleTimeoutMs: number): CallFailure => ({
  kind: "infrastructure",
  message: `The answer stalled: nothing came for ${formatDuration(idleTimeoutMs)}. If that is normal, raise idleTimeout.`,
});

/** Follows one request to its end, however that comes, and settles it once. */
class Exchange<A> {
  private reader: BodyReader<A> | undefined;
  private silence: NodeJS.Timeout | undefined;
  private state: "reading" | "lingering" | "settled" = "reading";
  private readonly unwatch: () => void;

  constructor(
    private readonly request: ClientRequest,
    private readonly options: ConnectionOptions,
    post: Post<A>,
    private readonly resolve: (result: E.Either<CallFailure, A>) => void,
  ) {
    this.unwatch = watchDeadline(post.signal, options.timeoutMs, (why) => this.hangUp(why));
    request.on("error", (error) => this.hangUp(broken(options, error)));
    request.on("response", (response) => {
      this.reader = post.read(response);
      response.setEncoding("utf8");
      response.on("data", (text: string) => this.take(text));
      response.on("error", (error) => this.hangUp(broken(options, error)));
      response.on("end", () => this.settle());
    });
  }

  private take(text: string): void {
    if (this.state !== "reading") return;
    const progress = this.reader?.feed(text);
    if (progress === "enough") {
      this.hangUp();
    } else if (progress === "complete") {
      this.state = "lingering";
      clearTimeout(this.silence);
      this.silence = startTimer(LINGER_MS, () => this.hangUp());
    } else {
      const { idleTimeoutMs } = this.options;
      this.silence = this.silence?.refresh() ?? startTimer(idleTimeoutMs, () => this.hangUp(stalled(idleTimeoutMs)));
    }
  }

  private hangUp(interruption?: CallFailure): void {
    this.settle(interruption);
    this.request.destroy();
  }

  private settle(interruption?: CallFailure): void {
    if (this.state === "settled") return;
    this.state = "settled";
    this.unwatch();
    clearTimeout(this.silence);
    this.resolve(this.reader?.end(interruption) ?? E.left(interruption ?? CANCELLED));
  }
}

export async function connect(options: ConnectionOptions): Promise<Connection> {
  const { url, proxy, headers } = options;
  const http = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const agent = proxy === undefined ? new http.Agent(KEEP_ALIVE) : await proxyAgent(url, proxy, closing.signal);
  // Without `protocol`, a proxy's agent files a tunnel under a name by which it never finds it again.
  const { protocol, hostname, port } = urlToHttpOptions(url);
  return {
    post: (post) =>
      new Promise((resolve) => {
        const request = http.request({ method: "POST", protocol, hostname, port, path: post.path, headers, agent });
        new Exchange(request, options, post, resolve);
        request.end(post.body);
      }),
    close() {
      agent.destroy();
      closing.abort();
    },
  };
}
