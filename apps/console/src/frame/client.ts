import { QueryClient, queryOptions, type UseQueryOptions } from "@tanstack/react-query";
import type { Failure } from "@tenure/server";

/** What the server said: an answer, or a refusal that asking again would only repeat. */
export interface Reply<Answer> {
  readonly answer?: Answer;
  readonly refusal?: Failure;
  readonly status: number;
  /** The positions of the altered records that it rests on. */
  readonly altered: readonly string[];
  /** When the question was sent, by `performance.now()`, which never steps back. */
  readonly sent: number;
  /** The same by the calendar, which goes on while a laptop sleeps. */
  readonly asOf: number;
  readonly tookMs: number;
}

const RETRY_MS = 2000;
const TIMEOUT_MS = 60_000;

export const client = new QueryClient({
  defaultOptions: {
    // A server on this machine answers while the browser is offline.
    queries: { networkMode: "always", retry: true, retryDelay: RETRY_MS, staleTime: Infinity, gcTime: 30_000 },
  },
});

function unanswered(): never {
  throw new Error("Is `tenure serve` still running?");
}

export const SESSION_KEY = "tenure.session";

/** The header also tells the server not to have the browser ask for a password. */
export const send = (url: string, { headers, ...options }: RequestInit): Promise<Response> =>
  // The origin leaves out any password that the page's own address holds, which `fetch` would refuse.
  fetch(location.origin + url, {
    ...options,
    headers: { ...headers, "tenure-session": localStorage.getItem(SESSION_KEY) ?? "none" },
  }).catch(unanswered);

/** Throws if the same question may succeed later. */
async function ask<Answer>(url: string, signal: AbortSignal): Promise<Reply<Answer>> {
  const [sent, asOf] = [performance.now(), Date.now()];
  const response = await send(url, { signal });
  const body: unknown = await response.json().catch(unanswered);
  const { ok, status } = response;
  if (status >= 500) throw new Error((body as Failure).error);
  const said = ok ? { answer: body as Answer } : { refusal: body as Failure };
  const altered = response.headers.get("tenure-altered")?.split(", ") ?? [];
  return { ...said, status, altered, sent, asOf, tookMs: performance.now() - sent };
}

export const question = <Answer>(url: string, timeoutMs = TIMEOUT_MS): UseQueryOptions<Reply<Answer>> =>
  queryOptions({
    queryKey: [url] as readonly unknown[],
    queryFn: ({ signal }) => ask<Answer>(url, AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)])),
  });
