import { formatDuration } from "@tenure/contracts";
import type { CallFailure } from "@tenure/evals/calls";

/** In characters. The longest answers of today's models are about a thirtieth of this. */
export const LONGEST_RESPONSE = 16 * 2 ** 20;

export { DEFAULT_TIMEOUT_MS } from "@tenure/evals/calls";

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const startTimer = (ms: number, fire: () => void): NodeJS.Timeout =>
  setTimeout(fire, Math.min(ms, LONGEST_TIMER_MS));

export const TOO_LARGE: CallFailure = {
  kind: "subject",
  message: `The response is larger than the limit of ${LONGEST_RESPONSE / 2 ** 20} MiB. Make the target answer more briefly.`,
};

export const CANCELLED: CallFailure = { kind: "infrastructure", message: "The call was cancelled." };

const timedOut = (timeoutMs: number): CallFailure => ({
  kind: "infrastructure",
  message: `No complete answer came within ${formatDuration(timeoutMs)}. If it needs longer, raise the timeout.`,
});

/** All calls of a run may share one signal, whose own list of listeners takes longer to change the longer it is. */
const abortListeners = new WeakMap<EventTarget, Set<() => void>>();

function tellListeners(this: EventTarget): void {
  for (const listener of abortListeners.get(this) ?? []) listener();
}

/** Calls `listener` when the signal aborts, until the function that it returns is called. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const listeners = abortListeners.get(signal) ?? new Set();
  abortListeners.set(signal, listeners.add(listener));
  if (listeners.size === 1) signal.addEventListener("abort", tellListeners);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) signal.removeEventListener("abort", tellListeners);
  };
}

/** Calls `stop` when the caller gives up or the time is over, until the function that it returns is called. */
export function watchDeadline(signal: AbortSignal, timeoutMs: number, stop: (why: CallFailure) => void): () => void {
  const timer = startTimer(timeoutMs, () => stop(timedOut(timeoutMs)));
  const unlisten = onAbort(signal, () => stop(CANCELLED));
  return () => {
    clearTimeout(timer);
    unlisten();
  };
}

/** To a tenth of a millisecond, which keeps recorded outcomes short. */
export const msSince = (start: number): number => Math.round((performance.now() - start) * 10) / 10;
