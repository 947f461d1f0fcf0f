import { createHmac, hash, timingSafeEqual } from "node:crypto";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { HttpError } from "./failures.ts";

// A browser trades the token for a session, which holds its own end and a signature by the token. So the server keeps
// nothing, every copy with that token takes the session, and a new token ends them all. It travels in a header, because
// a browser would send a cookie to every port of the host, and so to other people's servers.

export const SESSION_PATH = "/session";

const LIFETIME_MS = 7 * 24 * 3_600_000;
const MOST_BODY_BYTES = 16_384;

export const isSame = (a: string, b: string): boolean =>
  timingSafeEqual(hash("sha256", a, "buffer"), hash("sha256", b, "buffer"));

export const wantsPage = ({ headers }: FastifyRequest): boolean => headers.accept?.includes("text/html") === true;

/** The console sends this header even before it has signed in. */
const sessionIn = ({ headers }: FastifyRequest): string | undefined => headers["tenure-session"]?.toString();

export const isBrowser = (request: FastifyRequest): boolean =>
  wantsPage(request) || sessionIn(request) !== undefined || request.headers.accept?.startsWith("image/") === true;

const signed = (ends: number, token: string): string =>
  `${ends}.${createHmac("sha256", token).update(`session until ${ends}`).digest("base64url")}`;

export function sessionOf(request: FastifyRequest, token: string): "none" | "valid" | "outdated" {
  const session = sessionIn(request) ?? "";
  const ends = Number.parseInt(session, 10);
  if (!(ends > Date.now())) return "none";
  return isSame(session, signed(ends, token)) ? "valid" : "outdated";
}

export function addSessions(app: FastifyInstance, token: string): void {
  app.post<{ Body?: { token?: unknown } }>(SESSION_PATH, { bodyLimit: MOST_BODY_BYTES }, async ({ body }) => {
    const given = body?.token;
    if (typeof given !== "string" || !isSame(given, token))
      throw new HttpError(403, "That is not this server's token.");
    return { session: signed(Date.now() + LIFETIME_MS, token) };
  });
}
