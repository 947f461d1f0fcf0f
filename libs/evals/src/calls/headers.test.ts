import { expect, it } from "vitest";
import { allowancesOf, statedWaitMs } from "./headers.ts";

const NOW = Date.parse("2026-03-01T12:00:00.250Z");

it.each([
  [{ "retry-after": "2" }, 2000],
  [{ "retry-after": "0.25" }, 250],
  [{ "retry-after": "0" }, 0],
  [{ "retry-after": "2", "retry-after-ms": "1200" }, 1200],
  [{ "x-ms-retry-after-ms": "70" }, 70],
  [{ "retry-after": "Sun, 01 Mar 2026 12:00:05 GMT" }, 4750],
  [{ "retry-after": "Sun, 01 Mar 2026 11:00:00 GMT" }, 0],
  [{ "retry-after": "Sun, 01 Mar 2026 15:00:05 GMT", date: "Sun, 01 Mar 2026 15:00:00 GMT" }, 5000],
  [{ "retry-after": "-1" }, undefined],
  [{ "retry-after": "soon" }, undefined],
  [{ "x-ratelimit-reset-requests": "6m0s" }, undefined],
])("reads the wait in %j", (headers, ms) => {
  expect(statedWaitMs(headers, NOW)).toBe(ms);
});

it("reads OpenAI's allowances, and leaves out what Azure marks unknown", () => {
  const headers = {
    "x-ratelimit-limit-requests": "60",
    "x-ratelimit-remaining-requests": "0",
    "x-ratelimit-reset-requests": "6m0.5s",
    "x-ratelimit-remaining-tokens": "-1",
  };
  expect(allowancesOf(headers, NOW)).toEqual([{ of: "requests", limit: 60, remaining: 0, fullInMs: 360_500 }]);
});

it("takes the tightest of Anthropic's token allowances", () => {
  const headers = {
    "anthropic-ratelimit-input-tokens-limit": "80000",
    "anthropic-ratelimit-input-tokens-remaining": "8000",
    "anthropic-ratelimit-input-tokens-reset": "2026-03-01T12:00:54Z",
    "anthropic-ratelimit-output-tokens-limit": "8000",
    "anthropic-ratelimit-output-tokens-remaining": "7000",
  };
  expect(allowancesOf(headers, NOW)).toEqual([{ of: "tokens", limit: 80_000, remaining: 8000, fullInMs: 53_750 }]);
});

it("reads a reset in seconds or milliseconds since 1970", () => {
  for (const reset of [(NOW + 750) / 1000, NOW + 750]) {
    const headers = { "x-ratelimit-remaining": "3", "x-ratelimit-reset": String(reset) };
    expect(allowancesOf(headers, NOW)).toEqual([{ of: "requests", remaining: 3, fullInMs: 750 }]);
  }
});
