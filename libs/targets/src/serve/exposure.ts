import { readFile } from "node:fs/promises";
import { statusOf } from "./readiness.ts";

const LISTENING = "0A";

/** As the kernel writes 127.0.0.0/8, the same mapped into IPv6, and ::1. */
const LOOPBACK = /^((0{16}FFFF0000)?[0-9A-F]{6}7F|0{24}01000000)$/;

/** Linux's tables of TCP sockets. Other systems have none, and so show no listener. */
async function socketTables(): Promise<string> {
  const read = (name: string): Promise<string> => readFile(`/proc/net/${name}`, "utf8").catch(() => "");
  return (await read("tcp")) + (await read("tcp6"));
}

const listensBeyondLoopback = (tables: string, port: number): boolean =>
  tables.split("\n").some((row) => {
    const [, local = "", , state] = row.trim().split(/\s+/);
    const [address = "", hexPort = ""] = local.split(":");
    return state === LISTENING && Number.parseInt(hexPort, 16) === port && !LOOPBACK.test(address);
  });

/** Why anyone on the network could call this endpoint of a server on this host, if they could. */
export async function whyExposed(endpoint: URL, readTables = socketTables): Promise<string | undefined> {
  if (!listensBeyondLoopback(await readTables(), Number(endpoint.port))) return undefined;
  const status = await statusOf(endpoint, { method: "POST" }).catch(() => undefined);
  if (status === 401 || status === 403) return undefined;
  return (
    "its server is open to the network and asks for no key. " +
    "Make it listen on {{host}}, or demand the key in $TENURE_SERVE_KEY"
  );
}
