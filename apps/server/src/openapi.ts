import { HistoryEntry } from "@tenure/projections";
import type * as t from "io-ts";
import { EVENT_PARAMETERS } from "./events.ts";
import { Failure } from "./failures.ts";
import { jsonSchemaOf } from "./json-schema.ts";
import { type Parameter, parametersOf, type Route } from "./route.ts";
import { ALTERED_HEADER, withWarning } from "./warnings.ts";

export const POSITION_HEADER = "Tenure-Position";

const content = (mediaType: string, codec: t.Any): object => ({ [mediaType]: { schema: jsonSchemaOf(codec) } });

function operation(path: string, summary: string, parameters: Record<string, Parameter<unknown>>, ok: object): object {
  return {
    get: {
      operationId: path
        .replace("/api/", "")
        .replaceAll("/{id}", "ById")
        .replace(/\/(.)/g, (_, first) => first.toUpperCase()),
      summary,
      parameters: Object.entries(parameters).map(([name, { description, schema, required = false }]) => ({
        name,
        in: path.includes(`{${name}}`) ? "path" : "query",
        description,
        required,
        schema,
      })),
      responses: { 200: ok, default: { $ref: "#/components/responses/Failure" } },
    },
  };
}

const queryOperation = (path: string, route: Route): object =>
  operation(path, route.summary, parametersOf(route), {
    description: "The answer.",
    headers: {
      [POSITION_HEADER]: { description: "The answer takes in the log up to here.", schema: { type: "string" } },
      [ALTERED_HEADER]: {
        description: "The positions of any altered records that it rests on.",
        schema: { type: "string" },
      },
    },
    content: content("application/json", withWarning(route.answer)),
  });

const eventsOperation = (): object =>
  operation("/api/events", "Every accepted event, as it is recorded", EVENT_PARAMETERS, {
    description: "Server-sent events. The schema is that of each one's data.",
    content: content("text/event-stream", HistoryEntry),
  });

export interface Offer {
  readonly version: string;
  readonly routes: readonly (readonly [path: string, route: Route])[];
  readonly hasEvents: boolean;
  readonly hasToken: boolean;
}

/** Describes what this copy offers. */
export const openApi = ({ version, routes, hasEvents, hasToken }: Offer): object => ({
  openapi: "3.1.0",
  info: { title: "Tenure", version, description: "Read-only queries over a signed event log." },
  security: hasToken ? [{ token: [] }] : [],
  paths: {
    ...Object.fromEntries(routes.map(([path, route]) => [path, queryOperation(path, route)])),
    ...(hasEvents && { "/api/events": eventsOperation() }),
  },
  components: {
    securitySchemes: { token: { type: "http", scheme: "bearer" } },
    responses: {
      Failure: { description: "The cause, and the fix.", content: content("application/json", withWarning(Failure)) },
    },
  },
});
