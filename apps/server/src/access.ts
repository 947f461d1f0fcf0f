import { isIP, type Socket } from "node:net";
import { hostname } from "node:os";
import { TenureError } from "@tenure/contracts";
import type { FastifyReply, FastifyRequest } from "fastify";
import { callerOf, canRead } from "./callers.ts";
import { PAGES } from "./console-files.ts";
import { HttpError } from "./failures.ts";
import { isBrowser, isSame, SESSION_PATH, sessionOf, wantsPage } from "./session.ts";

export interface Access {
  /** The address to bind. */
  readonly host: string;
  /** Other names by which clients reach the server, such as a proxy's. */
  readonly allowedHosts: readonly string[];
  readonly token: string | undefined;
}

const SHORTEST_TOKEN = 16;

/** Probes carry no token, and learn nothing from the log. */
const PROBES = new Set(["/healthz", "/readyz"]);

/** A host without its port or brackets, in one spelling. */
function nameOf(host: string): string {
  const url = URL.parse(`http://${isIP(host) === 6 ? `[${host}]` : host}`);
  return url?.hostname.replace(/^\[|\]$|\.$/g, "") ?? "";
}

const isLoopback = (name: string): boolean =>
  name === "localhost" || name === "::1" || (isIP(name) === 4 && name.startsWith("127."));

export function checkAccess({ host, token }: Access): void {
  const advice = "Make one with `openssl rand -hex 32`, and give it in TENURE_TOKEN or with --token-file.";
  if (token === undefined && !isLoopback(nameOf(host))) {
    throw new TenureError(
      "input",
      `Serving on ${host} shows the whole log to the network, so it needs a token. ${advice}`,
    );
  }
  if (token !== undefined && (token.length < SHORTEST_TOKEN || /[^!-~]/.test(token))) {
    throw new TenureError(
      "input",
      `A token needs at least ${SHORTEST_TOKEN} ASCII characters and no spaces. ${advice}`,
    );
  }
}

/** A web page can point its own name at this address and then read the answers. Its name in `Host` gives it away. */
function isOwnName({ host, allowedHosts }: Access, name: string): boolean {
  if (isLoopback(name) || allowedHosts.some((allowed) => nameOf(allowed) === name)) return true;
  const bound = nameOf(host);
  return !isLoopback(bound) && (isIP(name) !== 0 || name === bound || name === nameOf(hostname()));
}

/** Programs send a bearer token, or a password with any user name. */
function tokenIn(authorization = ""): string {
  const [scheme = "", credentials = ""] = authorization.split(/ +/);
  if (scheme.toLowerCase() === "bearer") return credentials;
  return scheme.toLowerCase() === "basic"
    ? Buffer.from(credentials, "base64")
        .toString()
        .replace(/^[^:]*:/, "")
    : "";
}

/** What an account can read without the server. */
type Reach = "all" | "log" | "nothing";

async function reachOf(socket: Socket, storeFile: string | undefined): Promise<Reach> {
  const uid = await callerOf(socket);
  if (uid === undefined) return "nothing";
  if (uid === 0 || uid === process.geteuid?.()) return "all";
  return storeFile !== undefined && (await canRead(uid, storeFile)) ? "log" : "nothing";
}

const reaches = new WeakMap<Socket, Promise<Reach>>();

/** With no token, the server gives each account what that account could read without it. */
async function admitAccount({ socket, routeOptions }: FastifyRequest, storeFile: string | undefined): Promise<void> {
  const pending = reaches.get(socket) ?? reachOf(socket, storeFile);
  reaches.set(socket, pending);
  const reach = await pending;
  if (reach === "nothing") {
    throw new HttpError(403, "Your account cannot read this store. Ask the server's owner to give it a token.");
  }
  if (reach === "log" && routeOptions.url?.endsWith("/output")) {
    throw new HttpError(403, "Another account runs this server. Read your jobs' output with `tenure logs`.");
  }
}

/** Throws unless the request may be answered. `storeFile` is the store, unless that is on a server. */
export async function admit(
  access: Access,
  storeFile: string | undefined,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<void> {
  const route = request.routeOptions.url ?? "";
  // The console's files are the same everywhere, and a page needs them to say why it was refused.
  if (route.startsWith("/assets/")) return;
  const name = nameOf(request.headers.host ?? "");
  if (name === "" || !isOwnName(access, name)) {
    throw new HttpError(
      403,
      `This server does not answer to the name "${name}". To allow it, start it with --allow-host.`,
    );
  }
  if (route === SESSION_PATH) return;
  if (request.method !== "GET" && request.method !== "HEAD") {
    reply.header("allow", "GET, HEAD");
    throw new HttpError(405, "The server is read-only. Make changes with the tenure command.");
  }
  if (PROBES.has(route)) return;
  if (access.token === undefined) return admitAccount(request, storeFile);
  if (isSame(tokenIn(request.headers.authorization), access.token)) return;
  const session = sessionOf(request, access.token);
  if (session === "valid" || (wantsPage(request) && PAGES.includes(route))) return;
  // A browser would answer a Basic challenge with a prompt of its own.
  reply.header("www-authenticate", isBrowser(request) ? "Bearer" : ['Basic realm="Tenure"', "Bearer"]);
  if (session === "outdated")
    throw new HttpError(401, "The server's token has changed. Sign in with the new one.", { tokenChanged: true });
  throw new HttpError(401, "Send the server's token as `Authorization: Bearer TOKEN`, or as the password.");
}
