import type { ServerResponse } from "node:http";
import { UnknownId } from "@tenure/projections";
import type { ProjectionName } from "@tenure/queries";
import { fleetAt } from "@tenure/queries";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { EVENT_PARAMETERS, type Pace, streamEvents } from "./events.ts";
import { failureOf, HttpError, statusOf } from "./failures.ts";
import { openApi, POSITION_HEADER } from "./openapi.ts";
import type { Reader } from "./reader.ts";
import { type Asking, parametersOf, type Route, readParameters, type Served } from "./route.ts";
import { ROUTES } from "./routes/index.ts";
import { notYet, subjectOf } from "./subjects.ts";
import { warned } from "./warnings.ts";

const MOST_STREAMS = 100;

interface ApiOptions {
  readonly projections: readonly ProjectionName[];
  readonly version: string;
  readonly hasToken: boolean;
  readonly pace: Pace;
  /** The event streams that are open. */
  readonly streams: Set<ServerResponse>;
}

const givenIn = ({ query, params }: FastifyRequest): Record<string, unknown> => ({
  ...(query as object),
  ...(params as object),
});

const runs = ({ projections }: ApiOptions, name: ProjectionName | undefined): boolean =>
  name === undefined || projections.includes(name);

function demand(options: ApiOptions, name: ProjectionName | undefined): void {
  if (runs(options, name)) return;
  throw new HttpError(404, `This copy does not run the projection "${name}". Ask another, or add it to --only.`);
}

async function answerOf(context: Served, route: Route, values: Asking, reply: FastifyReply): Promise<object> {
  try {
    const { position } = await fleetAt(context, values.at);
    const answer = (await route.ask(context, values)) as { position?: string };
    // An answer that names its own position may have read further.
    reply.header(POSITION_HEADER, answer.position ?? String(position));
    return answer;
  } catch (thrown) {
    if (statusOf(thrown) >= 500) throw thrown;
    const error = thrown instanceof UnknownId && values.at ? ((await notYet(context, values)) ?? thrown) : thrown;
    reply.code(statusOf(error));
    return failureOf(error);
  }
}

function addQuery(app: FastifyInstance, reader: Reader, options: ApiOptions, path: string, route: Route): void {
  app.get(path.replace("{id}", ":id"), (request, reply) => {
    demand(options, route.projection);
    const values = readParameters(parametersOf(route), givenIn(request), Date.now());
    return reader.read(async (context) => {
      const subject = route.projection && subjectOf(context, values);
      await context.verifier.refresh(context.state.position, subject?.kind === "task" ? subject.id : undefined);
      const answer = await answerOf(context, route, values, reply);
      return warned(reply, answer, context.verifier.altered, { projection: route.projection, subject });
    }, values.atLeast);
  });
}

function addEvents(app: FastifyInstance, reader: Reader, options: ApiOptions): void {
  app.get("/api/events", { exposeHeadRoute: false }, async (request, reply) => {
    demand(options, "log");
    const resumed = request.headers["last-event-id"];
    const given = { ...givenIn(request), ...(resumed && { after: resumed }) };
    const { after, stream } = readParameters(EVENT_PARAMETERS, given, Date.now());
    const context = await reader.read(async (current) => current, after);
    if (options.streams.size >= MOST_STREAMS)
      throw new HttpError(503, `${MOST_STREAMS} streams are open. Start another copy of the server.`);
    warned(reply, {}, context.verifier.altered, {});
    reply.headers({ "content-type": "text/event-stream", "x-accel-buffering": "no" }).hijack();
    reply.raw.writeHead(200, reply.getHeaders() as Record<string, string>);
    options.streams.add(reply.raw);
    await streamEvents(context, { after: after ?? context.state.position, stream }, reply.raw, options.pace);
    options.streams.delete(reply.raw);
  });
}

export function addApi(app: FastifyInstance, reader: Reader, options: ApiOptions): void {
  const routes = Object.entries(ROUTES) as [string, Route][];
  for (const [path, route] of routes) addQuery(app, reader, options, path, route);
  addEvents(app, reader, options);
  const offered = routes.filter(([, route]) => runs(options, route.projection));
  app.get("/openapi.json", () => openApi({ ...options, routes: offered, hasEvents: runs(options, "log") }));
}
