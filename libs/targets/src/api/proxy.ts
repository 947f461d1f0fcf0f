import { BlockList, isIP } from "node:net";
import { TenureError } from "@tenure/contracts";
import type { Environment } from "../secrets.ts";

const LOOPBACK = ["localhost", "127.0.0.0/8", "::1", "0.0.0.0"];

const portOf = (url: URL): string => url.port || (url.protocol === "https:" ? "443" : "80");

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

function inSubnet(address: string, entry: string): boolean {
  const [network = "", prefix] = entry.split("/");
  const [family, width] = isIP(address) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
  const bits = Number(prefix ?? width);
  if (isIP(network) !== isIP(address) || !Number.isInteger(bits) || bits < 0 || bits > width) return false;
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(address, family);
}

/** An entry of NO_PROXY: `*`, a domain with all below it, an address or a CIDR range, each with an optional port. */
function covers(entry: string, url: URL): boolean {
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== portOf(url)) return false;
  if (name === "*") return true;
  const host = unbracketed(url.hostname);
  return isIP(host) ? inSubnet(host, unbracketed(name)) : `.${host}`.endsWith(name.replace(/^\*?\.?/, "."));
}

/** The proxy that the usual variables choose for a URL. This machine itself is always reached directly. */
export function proxyFor(url: URL, env: Environment): URL | undefined {
  const exempt = (env.no_proxy || env.NO_PROXY || "").toLowerCase().match(/[^\s,]+/g) ?? [];
  const name = [`${url.protocol.slice(0, -1)}_proxy`, "all_proxy"]
    .flatMap((lower) => [lower, lower.toUpperCase()])
    .find((candidate) => env[candidate]?.trim());
  if (name === undefined || [...LOOPBACK, ...exempt].some((entry) => covers(entry, url))) return undefined;
  const typed = env[name]?.trim() ?? "";
  const proxy = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  if (proxy?.protocol === "http:" || proxy?.protocol === "https:") return proxy;
  // The value may hold a password, so it is not shown.
  throw new TenureError(
    "input",
    `${name} is not an http:// or https:// proxy. Correct it, or add ${url.hostname} to NO_PROXY.`,
  );
}
