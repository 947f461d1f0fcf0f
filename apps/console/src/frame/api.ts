import type { Answers, Failure } from "@tenure/server";
import { createContext, useContext, useEffect, useRef, useState } from "react";
import { type Changes, useAddress, withParams } from "./address.tsx";

export type Head = Answers["/api/head"];

/** The end of the log, as last heard. Live views ask again when it moves. */
export const HeadContext = createContext<Head | undefined>(undefined);

export interface Asked<Answer> {
  /** The latest answer stays on show while the next is on its way. */
  readonly answer?: Answer | undefined;
  readonly error?: string | undefined;
  /** What is on show answers an earlier question. */
  readonly isStale: boolean;
}

interface Reply {
  readonly url: string;
  readonly answer?: unknown;
  readonly error?: string;
  /** The same question may succeed later. */
  readonly isPassing?: boolean;
}

const RETRY_MS = 2000;
/** After a slow answer, a live view rests this many times as long before it asks again. */
const REST_PER_MS = 3;

async function fetchReply(url: string): Promise<Reply> {
  try {
    // The origin leaves out any password that the page's own address holds, which `fetch` would refuse.
    const response = await fetch(location.origin + url);
    const body: unknown = await response.json();
    if (response.ok) return { url, answer: body };
    return { url, error: (body as Failure).error, isPassing: response.status >= 500 };
  } catch {
    return { url, error: "The server does not answer. Is `tenure serve` still running?", isPassing: true };
  }
}

/** Asks one question at a time, and always the latest: a drag through time never builds a backlog. */
function createAsker(deliver: (reply: Reply) => void): { ask(url: string | undefined): void } {
  let wanted: string | undefined;
  let [isDue, isAsking, restsUntil] = [false, false, 0];
  let timer: number | undefined;

  async function run(): Promise<void> {
    clearTimeout(timer);
    if (isAsking || !isDue || wanted === undefined) return;
    const began = performance.now();
    if (began < restsUntil) {
      timer = window.setTimeout(run, restsUntil - began);
      return;
    }
    [isDue, isAsking] = [false, true];
    const reply = await fetchReply(wanted);
    isAsking = false;
    deliver(reply);
    const now = performance.now();
    if (reply.url === wanted) restsUntil = now + (reply.isPassing ? RETRY_MS : REST_PER_MS * (now - began));
    isDue ||= reply.isPassing === true;
    return run();
  }

  return {
    ask(url): void {
      if (url !== wanted) restsUntil = 0;
      [wanted, isDue] = [url, true];
      void run();
    },
  };
}

/** Asks for `url`, and again whenever `news` changes. */
function useAsked<Answer>(url: string | undefined, news: unknown): Asked<Answer> {
  const [reply, setReply] = useState<Reply>();
  const deliver = (next: Reply): void =>
    setReply((last) => (next.isPassing && last?.url === next.url ? { ...next, answer: last.answer } : next));
  const asker = useRef(createAsker(deliver)).current;
  useEffect(() => asker.ask(url), [asker, url, news]);
  useEffect(() => () => asker.ask(undefined), [asker]);
  return { answer: reply?.answer as Answer | undefined, error: reply?.error, isStale: reply?.url !== url };
}

const POLL_MS = 1000;

/** Polls, because an event stream would hold one of the six connections that a browser allows all its tabs. */
export function useHead(): Asked<Head> {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTick((last) => last + 1), POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return useAsked("/api/head", tick);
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

export function useTimeOfAddress(): number | undefined {
  const { at } = useAddress().params;
  const isExact = at !== undefined && new Date(at).toJSON() === at;
  const { answer } = useQuery("/api/head", {}, { isWanted: at !== undefined && !isExact });
  const time = isExact ? at : answer?.time;
  return at === undefined || time === undefined ? undefined : Date.parse(time);
}

/** A process can die, and a claim grow old, without a word in the log. */
export const OBSERVE_MS = 2000;

export interface QueryOptions {
  /** A live answer that depends on more than the log is asked for again this often. */
  readonly everyMs?: number;
  /** A costly live answer is asked for again only when this changes, and not whenever the log grows. */
  readonly onlyAfter?: string | number;
  readonly isWanted?: boolean;
}

/** One query, as of the moment in the address unless `params` has an `at` of its own. */
export function useQuery<Path extends keyof Answers>(
  path: Path,
  params: Changes = {},
  { everyMs = Number.POSITIVE_INFINITY, onlyAfter, isWanted = true }: QueryOptions = {},
): Asked<Answers[Path]> {
  const { id, ...search } = { at: useAddress().params.at, ...params } as Changes;
  const url = withParams(path.replace("{id}", encodeURIComponent(id ?? "")), search);
  const news = `${useContext(HeadContext)?.position} ${Math.floor(useNow() / everyMs)}`;
  return useAsked(isWanted ? url : undefined, search.at === undefined ? (onlyAfter ?? news) : undefined);
}
