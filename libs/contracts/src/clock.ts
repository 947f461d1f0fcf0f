/** Drivers get time through this, so that a simulator can run them. */
export interface Clock {
  /** Milliseconds since 1970. It may jump either way: use it for stamps, not to measure. */
  now(): number;
  /** Milliseconds from an arbitrary start. It never jumps. */
  elapsed(): number;
  /** Resolves after `ms`, or as soon as `signal` aborts. It never rejects. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}
