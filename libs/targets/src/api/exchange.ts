import type { ClientRequest, IncomingMessage } from "node:http";
import { StringDecoder } from "node:string_decoder";
import { formatDuration } from "@tenure/contracts";
import type { CallFailure } from "@tenure/evals/calls";
import * as E from "fp-ts/lib/Either.js";
import { CANCELLED, startTimer, watchDeadline } from "../limits.ts";
import { BatchedReads } from "./batched-reads.ts";
import { takeChunks } from "./chunks.ts";

/** Takes a response's body as it arrives. */
export interface BodyReader<A> {
  /**
   * - `streaming`: the first token has come, and the time of the next does not matter.
   * - `complete`: only the end of the body is still to come.
   * - `enough`: ends the exchange.
   */
  feed(text: string): "more" | "streaming" | "complete" | "enough";
  /** `interruption` is given when the body broke off. What came before it may still be a whole answer. */
  end(interruption?: CallFailure): E.Either<CallFailure, A>;
}

export interface Post<A> {
  readonly path: string;
  readonly body: string;
  readonly signal: AbortSignal;
  read(response: IncomingMessage): BodyReader<A>;
}

export interface ExchangeOptions {
  readonly url: URL;
  readonly proxy: URL | undefined;
  readonly timeoutMs: number;
  readonly idleTimeoutMs: number;
}

/** How long a complete answer waits for the end of its body, which lets the socket be used again. */
const LINGER_MS = 500;

/** A socket that the server had closed before a request reached it fails within one round trip. */
const ROUND_TRIP_MS = 250;

/** The request went into a kept socket that the server had closed, so the server never read it. */
export const STALE = Symbol("stale");

function broken({ url, proxy }: ExchangeOptions, error: NodeJS.ErrnoException): CallFailure {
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
export class Exchange<A> {
  private readonly decoder = new StringDecoder("utf8");
  private reader: BodyReader<A> | undefined;
  private silence: NodeJS.Timeout | undefined;
  private batches: BatchedReads | undefined;
  private state: "reading" | "lingering" | "settled" = "reading";
  private mayBeStale = true;
  private readonly unwatch: () => void;

  constructor(
    private readonly request: ClientRequest,
    private readonly options: ExchangeOptions,
    post: Post<A>,
    private readonly resolve: (result: E.Either<CallFailure, A> | typeof STALE) => void,
  ) {
    this.unwatch = watchDeadline(post.signal, options.timeoutMs, (why) => this.hangUp(why));
    // The immediate lets an error be read first that arrived in time while this process was busy.
    request.on("finish", () => setTimeout(() => setImmediate(() => (this.mayBeStale = false)), ROUND_TRIP_MS).unref());
    request.on("error", (error: NodeJS.ErrnoException) => {
      const isUnread = request.reusedSocket && this.mayBeStale && !this.reader && this.state !== "settled";
      if (isUnread && /^(ECONNRESET|EPIPE)$/.test(error.code ?? "")) resolve(STALE);
      this.hangUp(broken(options, error));
    });
    request.on("response", (response) => {
      this.reader = post.read(response);
      response.on("data", (bytes: Buffer) => this.take(bytes));
      response.on("error", (error) => this.hangUp(broken(options, error)));
      response.on("end", () => this.settle());
    });
    takeChunks(request, (bytes) => this.take(bytes));
  }

  private take(bytes: Buffer): void {
    if (this.state !== "reading") return;
    const progress = this.reader?.feed(this.decoder.write(bytes));
    if (progress === "enough") {
      this.hangUp();
    } else if (progress === "complete") {
      this.stopReading("lingering");
      this.silence = startTimer(LINGER_MS, () => this.hangUp());
    } else {
      const { idleTimeoutMs } = this.options;
      const { socket } = this.request;
      this.silence = this.silence?.refresh() ?? startTimer(idleTimeoutMs, () => this.hangUp(stalled(idleTimeoutMs)));
      if (progress === "streaming" && socket) this.batches ??= new BatchedReads(socket, idleTimeoutMs / 4);
      this.batches?.afterRead(bytes.length);
    }
  }

  private stopReading(state: "lingering" | "settled"): void {
    if (this.state === "reading") this.batches?.end();
    this.state = state;
    clearTimeout(this.silence);
  }

  private hangUp(interruption?: CallFailure): void {
    this.settle(interruption);
    this.request.destroy();
  }

  private settle(interruption?: CallFailure): void {
    if (this.state === "settled") return;
    this.stopReading("settled");
    this.unwatch();
    this.resolve(this.reader?.end(interruption) ?? E.left(interruption ?? CANCELLED));
  }
}
