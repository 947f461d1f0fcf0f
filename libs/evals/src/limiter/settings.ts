import { DEFAULT_TIMEOUT_MS } from "../calls/index.ts";
import { isLabel } from "../plan/labels.ts";
import type { Concurrency, TargetSpec } from "../suite/index.ts";

export interface LimiterSettings {
  /** Calls in flight, over all providers. By default 8, over all but those of served targets. */
  readonly global?: number | undefined;
  /** No global cap. Each provider without a ceiling gets what its throughput calls for, as served targets do by default. */
  readonly auto?: boolean | undefined;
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

const DEFAULT_CAP = 8;

export const globalCap = (settings: LimiterSettings): number => atLeastOne(settings.global ?? DEFAULT_CAP);

/** What automatic concurrency needs to know of a target. */
export interface TargetTraits {
  readonly isServed: boolean;
  /** Each variant of a served target has servers of its own. This tells it from the others, and goes in the log. */
  readonly variant: string;
  readonly timeoutMs: number;
  readonly mostPerServer: number;
}

/** vLLM batches up to 1,024 calls on a large GPU. Each call of a command is a process on this machine. */
const MOST_CALLS = 1024;
const MOST_PROCESSES = 64;

export function traitsOf(spec?: Partial<TargetSpec>): TargetTraits {
  const isServed = spec?.kind === "api" && spec.serve !== undefined;
  const when = Object.entries((isServed && spec.when) || {}).map(
    ([axis, value]) => `${axis}=${isLabel(value) ? value : "…"}`,
  );
  return {
    isServed,
    variant: when.length > 0 ? `[${when.join(",")}]` : "",
    timeoutMs: spec?.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    mostPerServer: spec?.kind === "command" ? MOST_PROCESSES : MOST_CALLS,
  };
}

export interface Ceiling {
  /** Without one, it is found automatically. */
  readonly ceiling: number | undefined;
  /** Whether the provider's calls count against the global cap. */
  readonly isCapped: boolean;
}

/** Any number that the user gives wins over automatic concurrency. */
export function ceilingOf(settings: LimiterSettings, provider: string, { isServed }: TargetTraits): Ceiling {
  const { global, auto, adaptive, providers, defaultPerProvider } = settings;
  const own = (Object.hasOwn(providers, provider) ? providers[provider] : undefined) ?? defaultPerProvider;
  const isCapped = global !== undefined || !(auto || (isServed && adaptive));
  const cap = isCapped ? globalCap(settings) : undefined;
  return { ceiling: own === undefined ? cap : Math.min(atLeastOne(own), cap ?? Infinity), isCapped };
}

export const nextBackoffStep = (step: number): number => Math.min(step + 1, LAST_BACKOFF_STEP);

export const backoffMs = (baseMs: number, step: number): number =>
  baseMs * 2 ** (Math.min(step, LAST_BACKOFF_STEP) - 1);
