import type { Agent, AgentOptions } from "node:http";
import type { Duplex } from "node:stream";
import type { ConnectionOptions } from "node:tls";
import pLimit from "p-limit";
import { filesForIdleSockets } from "../open-files.ts";
import { onread } from "./chunks.ts";

export interface Destination {
  readonly url: URL;
  readonly proxy: URL | undefined;
  readonly tls?: ConnectionOptions | undefined;
}

/** uvicorn and Node close an idle socket after 5 s. Closing it sooner avoids sending a call into that moment. */
const KEEP_ALIVE = { keepAlive: true, timeout: 4000 };

/** A server whose listen queue is full drops handshakes, and the kernel repeats each after ever longer waits. */
const HANDSHAKES_AT_ONCE = 32;

/** Node gives an address 250 ms before it tries the next. On loopback a wrong address is refused, and a slow one is busy. */
const ON_LOCALHOST = { autoSelectFamilyAttemptTimeout: 60_000 };

function pacingHandshakes(agent: Agent, closing: AbortSignal): Agent {
  const dial = agent.createConnection.bind(agent);
  const inTurn = pLimit(HANDSHAKES_AT_ONCE);
  agent.createConnection = (options, onCreated: (error: Error | null, socket?: Duplex) => void) => {
    const shakeHands = (ended: () => void): void => {
      closing.throwIfAborted();
      onCreated(null, dial(options)?.once("connect", ended).once("close", ended));
    };
    inTurn(() => new Promise<void>(shakeHands)).catch(onCreated);
    return undefined;
  };
  return agent;
}

async function agentOf({ url, proxy, tls }: Destination, pooling: AgentOptions, closing: AbortSignal): Promise<Agent> {
  const isSecure = url.protocol === "https:";
  if (proxy === undefined) {
    const { Agent } = isSecure ? await import("node:https") : await import("node:http");
    // Node would otherwise build one for each socket.
    const secureContext = isSecure ? (await import("node:tls")).createSecureContext(tls) : undefined;
    const options = { ...pooling, ...tls, secureContext, ...(url.hostname === "localhost" && ON_LOCALHOST), onread };
    return pacingHandshakes(new Agent(options), closing);
  }
  // The signal reaches sockets that are still waiting for a tunnel, which the agent does not track.
  const options = { ...pooling, signal: closing };
  const { HttpProxyAgent, HttpsProxyAgent } = await import("./proxy-agents.ts");
  return isSecure ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}

const pools = new Set<Agent>();

/** Node would keep only 256 idle sockets for each server, but for any number of servers. */
function shareIdleSockets(): void {
  for (const pool of pools) pool.maxFreeSockets = Math.floor(filesForIdleSockets() / pools.size);
}

/** One agent that keeps its sockets and one that does not, until `closing` aborts. */
export async function openAgents(to: Destination, closing: AbortSignal): Promise<Record<"keeping" | "fresh", Agent>> {
  const [keeping, fresh] = [await agentOf(to, KEEP_ALIVE, closing), await agentOf(to, { keepAlive: false }, closing)];
  pools.add(keeping);
  shareIdleSockets();
  closing.addEventListener("abort", () => {
    pools.delete(keeping);
    shareIdleSockets();
    keeping.destroy();
    fresh.destroy();
  });
  return { keeping, fresh };
}
