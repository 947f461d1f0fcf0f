import type { Placement } from "@tenure/contracts";
import type { Host } from "./capability.ts";

/** Below the ports that Linux hands out for outgoing connections. */
const MEETING_PORTS = { first: 20_000, count: 10_000 };

/** Every member works the port out for itself, so none has to be told. */
function meetingPort({ claim }: Placement): number {
  const digest = [...claim].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % MEETING_PORTS.count, 0);
  return MEETING_PORTS.first + digest;
}

/** Tells one member of a gang its rank and where the others are. `torchrun` reads the `PET_` names by itself. */
export function gangEnvironment(
  hosts: ReadonlyMap<string, Host>,
  members: readonly Placement[],
  rank: number,
): Record<string, string> {
  const [leader] = members;
  if (!leader || members.length === 1) return {};
  const isOnOneHost = members.every(({ host }) => host === leader.host);
  const addresses = members.map(({ host }) =>
    isOnOneHost ? "127.0.0.1" : (hosts.get(host)?.capabilities.address ?? host),
  );
  const meeting = {
    MASTER_ADDR: String(addresses[0]),
    MASTER_PORT: String(meetingPort(leader)),
    NNODES: String(members.length),
    NODE_RANK: String(rank),
    NPROC_PER_NODE: String(members[rank]?.units.length),
  };
  const forTorchrun = Object.fromEntries(Object.entries(meeting).map(([name, value]) => [`PET_${name}`, value]));
  return { ...meeting, ...forTorchrun, TENURE_RANK: String(rank), TENURE_PEERS: addresses.join(",") };
}
