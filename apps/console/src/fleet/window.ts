import { parseDuration } from "@tenure/contracts";
import type { Changes } from "../frame/address.tsx";
import { useAddress } from "../frame/address.tsx";
import { useNow, useShownTime } from "../frame/api.ts";
import { iso } from "../parts/format.ts";

export const SPANS = ["1m", "10m", "1h", "6h", "1d", "7d"] as const;

/** What the server gives when no start is asked for. */
const DEFAULT_SPAN_MS = 86_400_000;

/** A day of a larger fleet takes seconds to fold, so its window starts at an hour. */
const MOST_UNITS_TO_FIT = 128;

export interface Window {
  /** Its length, unless it fits the last day of the log. */
  readonly span: string | undefined;
  readonly canFit: boolean;
  /** Where it ends, unless it follows the present. */
  readonly until: string | undefined;
  /** The parameters of its timeline. */
  readonly query: Changes;
}

/** The stretch of time on show. It stays still while the cursor moves within it, and follows a cursor that leaves it. */
export function useWindow(units: number): Window {
  const canFit = units <= MOST_UNITS_TO_FIT;
  const { span = canFit ? undefined : "1h", until, at } = useAddress().params;
  const [now, shown] = [useNow(), useShownTime()];
  const parsed = parseDuration(span ?? "");
  const spanMs = parsed._tag === "Right" ? parsed.right : DEFAULT_SPAN_MS;
  const asked = Date.parse(until ?? "") || now;
  const holdsCursor = asked - spanMs <= shown && shown <= asked;
  const end = holdsCursor ? asked : shown + spanMs / 2;
  if (at === undefined || end >= now) return { span, canFit, until: undefined, query: { at: undefined, since: span } };
  return { span, canFit, until: iso(end), query: { at: iso(end), since: span && iso(end - spanMs) } };
}
