import { hostAggregate } from "@tenure/claims";
import type { Environment, Placement } from "@tenure/contracts";
import type { ApiTarget } from "@tenure/evals/suite";
import type { Job, RemoteStart, Runtime } from "@tenure/runner";
import { baseUrlOf, offerKey, type RelayedTarget, serverEnvironment, serverKey, withServerKey } from "@tenure/targets";
import { portsOf } from "../ports.ts";

/** How the eval calls one start of its server. */
export interface Route {
  readonly spec: ApiTarget;
  readonly env: Environment;
  readonly port: number;
}

function routeTo(spec: ApiTarget, env: Environment, port: number, key: string): Route {
  // The eval's own server is called directly, as it is probed.
  const no_proxy = `${baseUrlOf(spec, port).hostname},${env.no_proxy || env.NO_PROXY || ""}`;
  const [keyed, keyedEnv] = withServerKey(spec, { ...env, no_proxy }, key);
  return { spec: keyed, env: keyedEnv, port };
}

/** What a server's job needs so that only this eval can call it. */
export interface Access {
  readonly job: Pick<Job, "env" | "listens" | "relay" | "onRemoteStart">;
  /** For `{{port}}` in the command. On another host it is the worker that knows which port is free. */
  readonly port?: number;
  /** Nothing until the server's host has taken the job. Text says why it cannot be called. */
  route(): Route | string | undefined;
}

export async function localAccess(runtime: Runtime, spec: ApiTarget): Promise<Access> {
  const { env } = runtime;
  const port = await portsOf(runtime).freePort();
  const key = serverKey(spec, env);
  return { job: { env: serverEnvironment(key) }, port, route: () => routeTo(spec, env, port, key) };
}

/** Through the relay that the host's worker opens, at the host's announced address. */
export function remoteAccess({ state, env }: Runtime, spec: ApiTarget, { host }: Placement): Access {
  const offer = offerKey();
  const url = baseUrlOf(spec, 1);
  const serverPort = spec.baseUrl.includes("{{port}}") ? undefined : Number(url.port || 80);
  let started: RemoteStart | undefined;
  const onRemoteStart = (start: RemoteStart): void => {
    started = start;
  };
  function route(): Route | string | undefined {
    if (url.protocol === "https:")
      return `its server is on ${host}, whose worker relays only http://. Change its baseUrl`;
    if (started?.port === undefined) return undefined;
    if (started.publicKey === undefined)
      return `the worker on ${host} is too old to guard a server. Upgrade Tenure there`;
    const address = state.peek(hostAggregate, host)?.capabilities.address ?? host;
    const baseUrl = `https://${address.includes(":") ? `[${address}]` : address}:{{port}}${url.pathname}${url.search}`;
    const keys = offer.agree(started.publicKey);
    const relayed: RelayedTarget = { ...spec, baseUrl, relayKey: keys.relayKey };
    return routeTo(relayed, env, started.port, keys.serverKey);
  }
  return { job: { listens: true, relay: { publicKey: offer.publicKey, serverPort }, onRemoteStart }, route };
}
