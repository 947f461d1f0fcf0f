import type { FastifyInstance } from "fastify";
import { HttpError, statusOf } from "./failures.ts";
import type { Follower } from "./follower.ts";
import { followerMetrics, gauge, logMetrics, METRICS_TYPE } from "./metrics.ts";
import type { Reader } from "./reader.ts";

export function addMonitoring(
  app: FastifyInstance,
  reader: Reader,
  followers: readonly Follower[],
  streams: ReadonlySet<unknown>,
): void {
  app.get("/healthz", () => ({ ok: true }));

  app.get("/readyz", () =>
    reader.read(async ({ state }) => {
      const late = followers.find(
        ({ hasCaughtUp, trouble, hasFailed }) => !hasFailed && (!hasCaughtUp || trouble !== undefined),
      );
      if (late)
        throw new HttpError(
          503,
          late.trouble ?? `The projection "${late.name}" has read up to ${late.position} of ${state.position}.`,
        );
      return { ok: true, position: String(state.position) };
    }),
  );

  app.get("/metrics", async (_request, reply) => {
    const ready = followers.filter(({ hasCaughtUp }) => hasCaughtUp).map(({ name }) => name);
    // Figures that cannot be read are left out, so that no chart shows stale ones as current.
    const figures = await reader
      .read((context) => logMetrics(context, ready))
      .catch((error) => (statusOf(error) === 503 ? undefined : Promise.reject(error)));
    const isUp = gauge("store_up", "Whether this copy could read the log just now.", figures === undefined ? 0 : 1);
    const open = gauge("event_streams", "Clients that follow /api/events.", streams.size);
    return reply.type(METRICS_TYPE).send([isUp, open, followerMetrics(followers), figures].join(""));
  });
}
