import { parseDuration } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import type { Allowance } from "./call.ts";

/** Keyed by lower-case name. */
export type ResponseHeaders = Readonly<Record<string, string | readonly string[] | undefined>>;

/** Azure sends -1 for "not known", so a negative number is no number. */
const amountOf = (value: ResponseHeaders[string]): number | undefined =>
  typeof value === "string" && /^\d{1,15}(\.\d+)?$/.test(value) ? Number(value) : undefined;

/** No wait is this long, so a larger number of seconds counts from 1970. */
const EPOCH_SECONDS = 1e9;

/** Reads seconds, a duration such as `6m0s`, or a date. A date is set against the server's clock, if it gave one. */
function msUntil(value: ResponseHeaders[string], headers: ResponseHeaders, now: number): number | undefined {
  if (typeof value !== "string") return undefined;
  const seconds = amountOf(value);
  if (seconds !== undefined && seconds < EPOCH_SECONDS) return Math.ceil(seconds * 1000);
  const duration = parseDuration(value);
  if (E.isRight(duration)) return duration.right;
  const instant = seconds === undefined ? dateOf(value) : seconds * (seconds < EPOCH_SECONDS * 1000 ? 1000 : 1);
  const wait = instant - serverNow(headers, now);
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** `Date.parse` alone would find a date in "-1". */
const dateOf = (value: ResponseHeaders[string]): number =>
  typeof value === "string" && /\d\d:\d\d/.test(value) ? Date.parse(value) : Number.NaN;

/** The Date header counts whole seconds, so our own clock is the finer one while the two agree. */
function serverNow(headers: ResponseHeaders, now: number): number {
  const stamped = dateOf(headers.date);
  return Number.isNaN(stamped) || (now >= stamped && now < stamped + 2000) ? now : stamped;
}

/** The wait that a refusal asks for. A reset header is not one: it gives the time until an allowance is full. */
export const statedWaitMs = (headers: ResponseHeaders, now: number): number | undefined =>
  amountOf(headers["retry-after-ms"]) ??
  amountOf(headers["x-ms-retry-after-ms"]) ??
  msUntil(headers["retry-after"], headers, now);

interface AllowanceHeaders {
  readonly of: Allowance["of"];
  readonly limit: string;
  readonly remaining: string;
  readonly reset: string;
}

const spelled = (of: Allowance["of"], pattern: string): AllowanceHeaders => ({
  of,
  limit: pattern.replace("*", "limit"),
  remaining: pattern.replace("*", "remaining"),
  reset: pattern.replace("*", "reset"),
});

const ALLOWANCE_HEADERS: readonly AllowanceHeaders[] = [
  spelled("requests", "x-ratelimit-*-requests"),
  spelled("requests", "anthropic-ratelimit-requests-*"),
  spelled("requests", "x-ratelimit-*"),
  spelled("requests", "ratelimit-*"),
  spelled("tokens", "x-ratelimit-*-tokens"),
  spelled("tokens", "x-ratelimit-*-project-tokens"),
  spelled("tokens", "anthropic-ratelimit-tokens-*"),
  spelled("tokens", "anthropic-ratelimit-input-tokens-*"),
  spelled("tokens", "anthropic-ratelimit-output-tokens-*"),
];

const shareLeft = ({ remaining, limit }: Allowance): number => (limit ? remaining / limit : Math.min(remaining, 1));

/** At most one allowance of each kind: where a provider states several, the one nearest to running out. */
export function allowancesOf(headers: ResponseHeaders, now: number): readonly Allowance[] {
  const tightest = new Map<Allowance["of"], Allowance>();
  for (const names of ALLOWANCE_HEADERS) {
    const remaining = amountOf(headers[names.remaining]);
    if (remaining === undefined) continue;
    const limit = amountOf(headers[names.limit]);
    const allowance = { of: names.of, remaining, limit, fullInMs: msUntil(headers[names.reset], headers, now) };
    const rival = tightest.get(names.of);
    if (rival === undefined || shareLeft(allowance) < shareLeft(rival)) tightest.set(names.of, allowance);
  }
  return [...tightest.values()];
}
