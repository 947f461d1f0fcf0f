import { expect, it } from "vitest";
import { proxyFor } from "./proxy.ts";

const chosen = (url, env) => proxyFor(new URL(url), env)?.host;

it.each([
  ["https://a.invalid", { HTTPS_PROXY: "http://s:1", HTTP_PROXY: "http://p:1" }, "s:1"],
  ["http://a.invalid", { HTTPS_PROXY: "http://s:1", HTTP_PROXY: "p:1" }, "p:1"],
  ["http://a.invalid", { HTTPS_PROXY: "http://s:1" }, undefined],
  ["https://a.invalid", { https_proxy: "lower:1", HTTPS_PROXY: "upper:1" }, "lower:1"],
  ["https://a.invalid", { HTTPS_PROXY: "", ALL_PROXY: "all:1" }, "all:1"],
])("%s with %j goes through %s", (url, env, proxy) => {
  expect(chosen(url, env)).toBe(proxy);
});

it.each([
  ["http://localhost:8000", "", true],
  ["http://127.0.0.2", "", true],
  ["http://[::1]", "", true],
  ["http://a.invalid", "*", true],
  ["http://gpu.lab.invalid", "other, .LAB.invalid", true],
  ["http://lab.invalid", "*.lab.invalid", true],
  ["http://slab.invalid", "lab.invalid", false],
  ["https://a.invalid", "a.invalid:443", true],
  ["http://a.invalid", "a.invalid:443", false],
  ["http://192.0.2.9", "192.0.2.0/24", true],
  ["http://192.0.2.9", "192.0.2.90,2.9,192.0.2.0/99,::/0", false],
  ["http://[2001:db8::1]:81", "[2001:db8::1]:81", true],
])("%s with NO_PROXY=%j is direct: %s", (url, NO_PROXY, direct) => {
  expect(chosen(url, { ALL_PROXY: "p:1", NO_PROXY })).toBe(direct ? undefined : "p:1");
});

it("refuses a SOCKS proxy without showing its password", () => {
  expect(() => chosen("https://a.invalid", { ALL_PROXY: "socks5://me:hunter2@p:1" })).toThrow(
    /^ALL_PROXY is not an http:\/\/ or https:\/\/ proxy\. Correct it, or add a\.invalid to NO_PROXY\.$/,
  );
});
