import { formatDuration } from "@tenure/contracts";
import { OBSERVE_MS, useQuery, useShownTime } from "../frame/api.ts";
import type { Status } from "./status.tsx";

/** Gives why a task waits for units, and when it should start. The log has only why it began to wait. */
export function useWhyWaiting(rows: readonly { readonly status: Status }[]): (task?: string) => string | undefined {
  const isWanted = rows.some(({ status }) => status === "Waiting");
  const { answer } = useQuery("/api/status", {}, { everyMs: OBSERVE_MS, isWanted });
  const now = useShownTime();
  return (task) => {
    const waiter = isWanted ? answer?.waiting.find((each) => each.task === task) : undefined;
    const left = Date.parse(waiter?.expectedStart ?? "") - now;
    return waiter && (left > 0 ? `expected in ${formatDuration(left)}; ${waiter.reason}` : waiter.reason);
  };
}
