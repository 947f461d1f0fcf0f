import { hostAggregate } from "@tenure/claims";
import type { Placement } from "@tenure/contracts";
import type { ApiTarget } from "@tenure/evals/suite";
import { baseUrlOf } from "@tenure/targets";
import type { Context } from "../core/index.ts";
import type { Environment } from "../open/index.ts";

const LOOPBACK = /(?<=^https?:\/\/)(127\.0\.0\.1|localhost|\[::1\]|0\.0\.0\.0)(?=[:/])/i;

/** The target as the eval must call it: at its host's announced address, if its server runs on another host. */
export function reachedAt<Spec extends ApiTarget>(
  { fleet, machine }: Context,
  spec: Spec,
  placement?: Placement,
): Spec {
  if (!placement || placement.host === machine.self.host) return spec;
  const address = fleet.peek(hostAggregate, placement.host)?.capabilities.address ?? placement.host;
  return { ...spec, baseUrl: spec.baseUrl.replace(LOOPBACK, () => (address.includes(":") ? `[${address}]` : address)) };
}

/** The eval's own server is called directly, as it is probed. */
export const unproxied = (env: Environment, spec: ApiTarget, port: number): Environment => ({
  ...env,
  no_proxy: `${baseUrlOf(spec, port).hostname},${env.no_proxy || env.NO_PROXY || ""}`,
});
