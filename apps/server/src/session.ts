import { createHmac, hash, timingSafeEqual } from "node:crypto";
import { parse, serialize } from "cookie";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { HttpError } from "./failures.ts";

// A browser trades the token for a cookie, which holds its own end and a signature by the token. So the server keeps
// nothing, every copy with that token takes the cookie, and a new token ends all sessions.

export const SESSION_PATH = "/session";

const LIFETIME_SECONDS = 7 * 24 * 3600;
const MOST_BODY_BYTES = 16_384;

export const isSame = (a: string, b: string): boolean =>
  timingSafeEqual(hash("sha256", a, "buffer"), hash("sha256", b, "buffer"));

export const wantsPage = ({ headers }: FastifyRequest): boolean => headers.accept?.includes("text/html") === true;

/** A page of another site cannot send this header. */
const isConsole = ({ headers }: FastifyRequest): boolean => headers["x-requested-with"] === "console";

export const isBrowser = (request: FastifyRequest): boolean =>
  wantsPage(request) || isConsole(request) || request.headers.accept?.startsWith("image/") === true;

/** All ports of a host share its cookies. */
const cookieName = ({ port }: FastifyRequest): string => `tenure-session-${port || "default"}`;

const signed = (ends: number, token: string): string =>
  `${ends}.${createHmac("sha256", token).update(`session until ${ends}`).digest("base64url")}`;

export function sessionOf(request: FastifyRequest, token: string): "none" | "valid" | "outdated" {
  const cookie = parse(request.headers.cookie ?? "")[cookieName(request)] ?? "";
  const ends = Number.parseInt(cookie, 10);
  if (!(ends > Date.now())) return "none";
  return isSame(cookie, signed(ends, token)) ? "valid" : "outdated";
}

function cookieFor(request: FastifyRequest, value: string, maxAge: number): string {
  if (!isConsole(request)) throw new HttpError(403, "Only the console signs in. A program sends the token each time.");
  // Behind a TLS proxy, only the page's origin shows that the browser uses HTTPS.
  const secure = request.headers.origin?.startsWith("https:") === true;
  return serialize(cookieName(request), value, { maxAge, secure, httpOnly: true, sameSite: "strict", path: "/" });
}

export function addSessions(app: FastifyInstance, token: string): void {
  app.post<{ Body?: { token?: unknown } }>(SESSION_PATH, { bodyLimit: MOST_BODY_BYTES }, async (request, reply) => {
    const cookie = cookieFor(request, signed(Date.now() + 1000 * LIFETIME_SECONDS, token), LIFETIME_SECONDS);
    const given = request.body?.token;
    if (typeof given !== "string" || !isSame(given, token))
      throw new HttpError(403, "That is not this server's token.");
    return reply.header("set-cookie", cookie).code(204).send();
  });
  app.delete(SESSION_PATH, async (request, reply) =>
    reply
      .header("set-cookie", cookieFor(request, "", 0))
      .code(204)
      .send(),
  );
}
