import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import type { FastifyInstance } from "fastify";
import { HttpError } from "./failures.ts";

const MEDIA_TYPES: Readonly<Record<string, string>> = {
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** The console's own addresses. Each gives the same page, which then reads its address. */
export const PAGES = ["/", "/runs", "/runs/:id", "/tasks", "/tasks/:id", "/log"];

export const PAGE_TYPE = "text/html; charset=utf-8";

/** Undefined if this copy was built without the console. */
export function pageIn(folder: string): Buffer | undefined {
  const path = join(folder, "index.html");
  return existsSync(path) ? readFileSync(path) : undefined;
}

/** Serves the built console from memory, so that no request names a file, and an upgrade cannot mix two versions. */
export function addConsole(app: FastifyInstance, folder: string, page: Buffer | undefined): void {
  if (!page) {
    app.get("/", () => {
      throw new HttpError(
        404,
        "This copy was built without the console. `npm start` builds both. The API is at /openapi.json.",
      );
    });
    return;
  }
  for (const path of PAGES) app.get(path, (_request, reply) => reply.type(PAGE_TYPE).send(page));
  for (const name of readdirSync(join(folder, "assets"))) {
    const bytes = readFileSync(join(folder, "assets", name));
    // Each name holds a hash of its content.
    const headers = {
      "content-type": MEDIA_TYPES[extname(name)],
      "cache-control": "private, max-age=31536000, immutable",
    };
    app.get(`/assets/${name}`, (_request, reply) => reply.headers(headers).send(bytes));
  }
}
