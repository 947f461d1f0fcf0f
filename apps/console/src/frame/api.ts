import { keepPreviousData, useQuery as useCached } from "@tanstack/react-query";
import type { Answers, Failure, Warning } from "@tenure/server";
import { createContext, useContext, useMemo, useState } from "react";
import { type Changes, useAddress, withParams } from "./address.tsx";
import { question, type Reply } from "./client.ts";
import { useDoubt } from "./doubts.ts";

export type Head = Answers["/api/head"] & Warning;

/** The end of the log, as last heard. Live views ask again when it moves. */
export const HeadContext = createContext<Head | undefined>(undefined);

export interface Asked<Answer> {
  /** The latest answer stays on show while the next is on its way. */
  readonly answer?: Answer | undefined;
  readonly error?: string | undefined;
  /** When the task or run that was asked about begins, if that is after the moment on show. */
  readonly begins?: Failure["begins"];
  /** What is on show answers an earlier question. */
  readonly isStale: boolean;
}

const POLL_MS = 1000;
/** Longer than the server waits for its store, so that it can say what is wrong. */
const HEAD_TIMEOUT_MS = 8000;

/** Polls, because an event stream would hold one of the six connections that a browser allows all its tabs. */
export function useHead(): { readonly reply: Reply<Head> | undefined; readonly failure: string | undefined } {
  const { data, failureReason } = useCached({
    ...question<Head>("/api/head", HEAD_TIMEOUT_MS),
    refetchInterval: ({ state }) => state.data?.status !== 401 && POLL_MS,
    refetchOnWindowFocus: "always",
  });
  return { reply: data, failure: failureReason?.message };
}

/** The server's time, to the last poll. */
export function useNow(): number {
  const now = useContext(HeadContext)?.time;
  return now === undefined ? Date.now() : Date.parse(now);
}

/** The time that the page shows. Only the server can tell that of a position or an age. */
export const ShownTimeContext = createContext<number | undefined>(undefined);

export function useShownTime(): number {
  const now = useNow();
  return useContext(ShownTimeContext) ?? now;
}

/** A process can die, and a claim grow old, without a word in the log. */
export const OBSERVE_MS = 2000;
/** After a slow answer, a live view rests this many times as long before it asks again. */
const REST_PER_MS = 3;

export interface QueryOptions {
  /** A live answer that depends on more than the log is asked for again this often. */
  readonly everyMs?: number;
  /** A costly live answer is asked for again only when this changes, and not whenever the log grows. */
  readonly onlyAfter?: string | number;
  readonly isWanted?: boolean;
}

/** Asks for `url`, and again whenever `news` changes. */
function useAsked<Answer>(url: string, news: unknown, isWanted: boolean): Asked<Answer> {
  const [asked, setAsked] = useState(url);
  const head = useContext(HeadContext);
  const newsCame = useMemo(() => performance.now(), [news, head?.altered]);
  const isDue = (reply: Reply<Answer> | undefined): reply is Reply<Answer> => (reply?.sent ?? Infinity) < newsCame;
  const { data, failureReason, isFetching, isPlaceholderData } = useCached({
    ...question<Answer>(asked),
    enabled: isWanted && asked === url,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => isDue(state.data) && 1 + REST_PER_MS * state.data.tookMs,
  });
  // One question at a time, and always the latest: a drag through time never builds a backlog.
  if (asked !== url && (!isFetching || failureReason)) setAsked(url);
  const isStale = !isWanted || asked !== url || isPlaceholderData || data === undefined;
  const failure = failureReason?.message;
  const reply = failure && isPlaceholderData ? undefined : data;
  // The end of the log comes with every altered record, and no view rests on it.
  const altered = url.startsWith("/api/head") ? undefined : data?.altered;
  useDoubt(isWanted ? { isBehind: isStale || isDue(data), asOf: data?.asOf, failure, altered } : {});
  return { answer: reply?.answer, error: failure ?? reply?.refusal?.error, begins: reply?.refusal?.begins, isStale };
}

/** One query, as of the moment in the address unless `params` has an `at` of its own. */
export function useQuery<Path extends keyof Answers>(
  path: Path,
  params: Changes = {},
  { everyMs = Infinity, onlyAfter, isWanted = true }: QueryOptions = {},
): Asked<Answers[Path]> {
  const { id, ...search } = { at: useAddress().params.at, ...params } as Changes;
  const url = withParams(path.replace("{id}", encodeURIComponent(id ?? "")), search);
  const news = `${useContext(HeadContext)?.position} ${Math.floor(useNow() / everyMs)}`;
  return useAsked(url, search.at === undefined ? (onlyAfter ?? news) : undefined, isWanted);
}
