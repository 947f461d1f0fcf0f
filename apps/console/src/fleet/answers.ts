import { latestOf } from "@tenure/projections";
import type { Answers } from "@tenure/server";
import { useMemo, useState } from "react";
import { useAddress } from "../frame/address.tsx";
import { type Asked, OBSERVE_MS, useNow, useQuery } from "../frame/api.ts";
import { clamp } from "../parts/format.ts";
import type { Stretch } from "./layout.ts";
import type { Window } from "./window.ts";

export type Status = Answers["/api/status"];

const PIXELS_ACROSS = 1000;
const LONGEST_REFRESH_MS = 20_000;

/** An answer with only the islands that the filter in the address lets through. */
function useFiltered<Answer extends { readonly islands: readonly { readonly id: string; readonly host: string }[] }>(
  answer: Answer | undefined,
): Answer | undefined {
  const wanted = (useAddress().params.island ?? "").trim().toLowerCase();
  return useMemo(
    () =>
      answer && {
        ...answer,
        islands: answer.islands.filter(({ id, host }) => `${id} ${host}`.toLowerCase().includes(wanted)),
      },
    [answer, wanted],
  );
}

/** Changes whenever an island, a claim or a waiter comes or goes, or a unit changes its state. */
const outlineOf = ({ islands, waiting }: Status): string =>
  [
    ...islands.flatMap(({ id, claims, states }) => [
      id,
      ...claims.map((claim) => claim.id),
      ...states.map(({ state }) => state),
    ]),
    ...waiting.map(({ task }) => task).sort(),
  ].join();

/**
 * The fleet at the moment on show. All that the view says of that moment comes from here, whatever the window. The
 * answers about periods are costly, so they wait for the first `outline`, and are asked for again when it changes.
 */
export function useStatus(): Asked<Status> & { readonly outline: string | undefined; readonly units: number } {
  const status = useQuery("/api/status", {}, { everyMs: OBSERVE_MS });
  const outline = useMemo(() => status.answer && outlineOf(status.answer), [status.answer]);
  const units = status.answer?.islands.reduce((sum, island) => sum + island.units.length, 0) ?? 0;
  return { ...status, answer: useFiltered(status.answer), units, outline: outline ?? status.error };
}

/** The window. While the fleet stays as it is, that is asked for again only once it has moved by a pixel. */
export function useStretch({ query }: Window, outline: string | undefined): Asked<Stretch> {
  const [refreshMs, setRefreshMs] = useState(OBSERVE_MS);
  const onlyAfter = `${Math.floor(useNow() / refreshMs)} ${outline}`;
  const timeline = useQuery("/api/timeline", query, { onlyAfter, isWanted: outline !== undefined });
  const stretch = useFiltered<Stretch>(timeline.answer && latestOf(timeline.answer));
  const pixelMs = stretch ? (stretch.to - stretch.from) / PIXELS_ACROSS : 0;
  // Whole steps, so that the beat stays steady while a window that fits the log grows.
  const wantedMs = clamp(Math.round(pixelMs / OBSERVE_MS) * OBSERVE_MS, OBSERVE_MS, LONGEST_REFRESH_MS);
  if (wantedMs !== refreshMs) setRefreshMs(wantedMs);
  return { ...timeline, answer: stretch };
}
