import { useEffect, useId, useRef, useSyncExternalStore } from "react";

// Each query on show says what is wrong with its answer, and the frame says so for all. No view can forget to.

export interface Doubt {
  /** While a newer answer is awaited, when the one on show was last known to be current. */
  readonly since: number | undefined;
  readonly failure: string | undefined;
  /** The positions of the altered records that it rests on. */
  readonly altered: readonly string[];
}

interface Standing {
  readonly isBehind?: boolean;
  readonly asOf?: number | undefined;
  readonly failure?: string | undefined;
  readonly altered?: readonly string[] | undefined;
}

const byQuery = new Map<string, Doubt>();
const listeners = new Set<() => void>();
let doubts: readonly Doubt[] = [];

function publish(query: string, doubt: Doubt | undefined): void {
  if (doubt) byQuery.set(query, doubt);
  else byQuery.delete(query);
  doubts = [...byQuery.values()];
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useDoubts = (): readonly Doubt[] => useSyncExternalStore(subscribe, () => doubts);

export function useDoubt({ isBehind = false, asOf, failure, altered }: Standing): void {
  const query = useId();
  const wasCurrent = useRef(Date.now());
  // A query is drawn again with each answer about the end of the log.
  useEffect(() => {
    if (!isBehind) wasCurrent.current = Date.now();
  });
  useEffect(() => {
    const since = isBehind ? Math.max(wasCurrent.current, asOf ?? 0) : undefined;
    publish(query, { since, failure, altered: altered ?? [] });
    return () => publish(query, undefined);
  }, [query, isBehind, asOf, failure, altered]);
}
