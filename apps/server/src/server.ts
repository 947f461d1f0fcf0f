import { setMaxListeners } from "node:events";
import type { ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { isAbsolute } from "node:path";
import { TenureError } from "@tenure/contracts";
import type { OwnFold, ProjectionName } from "@tenure/queries";
import { JournalTail, OwnProjection, RunViews } from "@tenure/queries";
import { type FastifyInstance, type FastifyReply, fastify } from "fastify";
import { type Access, admit, checkAccess } from "./access.ts";
import { addApi } from "./api.ts";
import { catchUpFor } from "./catch-up.ts";
import { addConsole, PAGE_TYPE, pageIn } from "./console-files.ts";
import type { Pace } from "./events.ts";
import { failureOf, HttpError, statusOf } from "./failures.ts";
import { Follower } from "./follower.ts";
import { addMonitoring } from "./monitoring.ts";
import { Reader } from "./reader.ts";
import type { Served } from "./route.ts";
import { addSessions, wantsPage } from "./session.ts";
import { Verifier } from "./verifier.ts";

export interface Timing extends Pace {
  /** How long a request waits for the store, or for the position that it asked for. */
  readonly timeoutMs: number;
}

const TIMING: Timing = { heartbeatMs: 15_000, stallMs: 30_000, timeoutMs: 5000 };
const MOST_CONNECTIONS = 1000;
const REQUEST_TIMEOUT_MS = 10_000;
/** A connection on which nothing moves for this long is closed. */
const SILENCE_MS = 120_000;

/** The console loads nothing from elsewhere, and no other site may frame it or load its answers. */
const HEADERS = {
  "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

interface ServerOptions extends Access {
  /** 0 takes any free one. */
  readonly port: number;
  readonly projections: readonly ProjectionName[];
  readonly folds?: readonly OwnFold[];
  readonly consoleFolder: string;
  readonly version: string;
  readonly timing?: Partial<Timing>;
  /** Diagnostics. */
  say(message: string): void;
}

export interface Server {
  readonly url: string;
  /** Aborts when an altered record has been put right. What was folded meanwhile still lacks it. */
  readonly repaired: AbortSignal;
  close(): Promise<void>;
}

function createApp(options: ServerOptions, store: string, page: Buffer | undefined): FastifyInstance {
  function fail(error: unknown, reply: FastifyReply): void {
    const [code, failure] = [statusOf(error), failureOf(error)];
    if (code === 500) options.say(failure.error);
    if (code === 503) reply.header("retry-after", "1");
    reply.code(code).headers(HEADERS);
    // The console asks for the token, or says what is wrong.
    const { request } = reply;
    if (page && wantsPage(request) && (code === 401 || !request.url.startsWith("/api/")))
      reply.type(PAGE_TYPE).send(page);
    else reply.type("application/json").send(failure);
  }
  const app = fastify({
    forceCloseConnections: true,
    requestTimeout: REQUEST_TIMEOUT_MS,
    connectionTimeout: SILENCE_MS,
    frameworkErrors: (error, _request, reply) => fail(error, reply),
    routerOptions: { ignoreTrailingSlash: true },
  });
  app.server.maxConnections = MOST_CONNECTIONS;
  app.addHook("onRequest", async (request, reply) =>
    admit(options, isAbsolute(store) ? store : undefined, request, reply.headers(HEADERS)),
  );
  app.setErrorHandler((error, _request, reply) => fail(error, reply));
  app.setNotFoundHandler(() => {
    throw new HttpError(404, "There is nothing at this address. /openapi.json lists what there is.");
  });
  return app;
}

async function listen(app: FastifyInstance, { host, port }: ServerOptions): Promise<string> {
  try {
    await app.listen({ host, port });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE") throw new TenureError("failed", `Port ${port} is in use. Choose another with --port.`);
    if (code === "EACCES")
      throw new TenureError("input", `You may not listen on port ${port}. Choose one from 1024 up.`);
    throw new TenureError("failed", `Cannot listen on ${host} (${code}). --host takes an address of this machine.`);
  }
  const bound = app.server.address() as AddressInfo;
  return `http://${host.includes(":") ? `[${host}]` : host}:${bound.port}`;
}

/** Follows the log and answers questions about it. It never writes to the store, so any number of copies may run. */
export async function startServer(
  runtime: Omit<Served, "verifier" | "tail" | "own">,
  options: ServerOptions,
): Promise<Server> {
  checkAccess(options);
  // Every query and stream in hand listens for the end.
  setMaxListeners(0, runtime.log.closed);
  const own = (options.folds ?? []).map((fold) => new OwnProjection(runtime, fold));
  const repair = new AbortController();
  const context = {
    ...runtime,
    own,
    runViews: new RunViews(),
    verifier: new Verifier(runtime, () => repair.abort()),
    tail: new JournalTail(runtime.log),
  };
  const timing = { ...TIMING, ...options.timing };
  const reader = new Reader(context, timing.timeoutMs);
  const followers = [
    ...options.projections.map((name) => new Follower(context, name, catchUpFor(context, reader, name), options.say)),
    ...own.map((each) => new Follower(context, each.fold.name, () => each.catchUp(), options.say, each)),
  ];
  const streams = new Set<ServerResponse>();
  const page = pageIn(options.consoleFolder);
  const app = createApp(options, runtime.log.store.location, page);
  if (options.token !== undefined) addSessions(app, options.token);
  addApi(app, reader, { ...options, hasToken: options.token !== undefined, pace: timing, streams });
  addMonitoring(app, reader, followers, streams);
  addConsole(app, options.consoleFolder, page);

  const url = await listen(app, options);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  for (const follower of followers) void follower.run(stopping.signal);
  return {
    url,
    repaired: repair.signal,
    async close(): Promise<void> {
      stopping.abort();
      await app.close();
    },
  };
}
