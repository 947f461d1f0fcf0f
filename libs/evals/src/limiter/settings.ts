import type { Concurrency } from "../suite/index.ts";

export interface LimiterSettings {
  /** Calls in flight, over all providers. */
  readonly global: number;
  /** The ceiling of each named provider. */
  readonly providers: Readonly<Record<string, number>>;
  /** The ceiling of the others. By default, the global cap. */
  readonly defaultPerProvider?: number | undefined;
  readonly adaptive: boolean;
  readonly maxRetries: number;
  readonly baseBackoffMs: number;
  /** A target that has only failed for this long is stopped. */
  readonly giveUpAfterMs: number;
}

const DEFAULT_LIMITER_SETTINGS: LimiterSettings = {
  global: 8,
  providers: {},
  adaptive: true,
  maxRetries: 4,
  baseBackoffMs: 500,
  giveUpAfterMs: 300_000,
};

/** What a suite sets, over the defaults. */
export const settingsOf = (given: Concurrency): LimiterSettings => ({
  ...DEFAULT_LIMITER_SETTINGS,
  ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
});

const LAST_BACKOFF_STEP = 6;

const atLeastOne = (cap: number): number => Math.max(1, Math.floor(cap));

export const globalCap = (settings: LimiterSettings): number => atLeastOne(settings.global);

export function ceilingOf(settings: LimiterSettings, provider: string): number {
  const own = Object.hasOwn(settings.providers, provider) ? settings.providers[provider] : undefined;
  return Math.min(globalCap(settings), atLeastOne(own ?? settings.defaultPerProvider ?? settings.global));
}

export const nextBackoffStep = (step: number): number => Math.min(step + 1, LAST_BACKOFF_STEP);

export const backoffMs = (baseMs: number, step: number): number =>
  baseMs * 2 ** (Math.min(step, LAST_BACKOFF_STEP) - 1);
