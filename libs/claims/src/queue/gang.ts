import type { Placement } from "@tenure/contracts";
import type { Variables } from "../gpus/visibility.ts";
import type { Host } from "../host/state.ts";

/** Below the ports that Linux hands out for outgoing connections. */
const MEETING_PORTS = { first: 20_000, count: 10_000 };

/** A member of an earlier release is not told the port, and works this one out for itself. */
function meetingPort({ claim }: Placement): number {
  const digest = [...claim].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % MEETING_PORTS.count, 0);
  return MEETING_PORTS.first + digest;
}

/** Each GPU of a host has a port of its own, so two jobs cannot get the same one, whatever stores they use. */
const GPU_PORTS = { first: 29_000, perCard: 8 };

function portOfFirstGpu(placement: Placement): number {
  const [, card, slice = 0] = /^(\d{1,2})(?:\.(\d))?$/.exec(placement.units[0] ?? "") ?? [];
  return card ? GPU_PORTS.first + Number(card) * GPU_PORTS.perCard + Number(slice) : meetingPort(placement);
}

/** If another program has the port, the same place in the next thousand down is tried. */
function freePort(first: number, isTaken = (_port: number): boolean => false): number {
  return Array.from({ length: 10 }, (_, step) => first - 1000 * step).find((port) => !isTaken(port)) ?? first;
}

/** `torchrun` reads the `PET_` names by itself. */
const withTorchrunNames = (meeting: Record<string, string>): Record<string, string> => ({
  ...meeting,
  ...Object.fromEntries(Object.entries(meeting).map(([name, value]) => [`PET_${name}`, value])),
});

/** Makes a job on one island's GPUs a gang of one. What its caller has set, and no enclosing job gave it, stays. */
export function soloEnvironment(
  placement: Placement,
  caller: Variables,
  isTaken?: (port: number) => boolean,
): Record<string, string> {
  const meeting = withTorchrunNames({
    MASTER_ADDR: "127.0.0.1",
    MASTER_PORT: String(freePort(portOfFirstGpu(placement), isTaken)),
    NNODES: "1",
    NODE_RANK: "0",
    NPROC_PER_NODE: String(placement.units.length),
  });
  // Tenure sets each name together with its twin, and to the same value.
  const twinOf = (name: string): string => (name.startsWith("PET_") ? name.slice("PET_".length) : `PET_${name}`);
  const isChosen = (name: string): boolean =>
    caller[name] !== undefined && !(caller.TENURE_CLAIM && caller[name] === caller[twinOf(name)]);
  return Object.fromEntries(Object.entries(meeting).filter(([name]) => !isChosen(name)));
}

/** Where a gang meets. It is chosen on the host of rank 0, since only that can tell which ports are taken. */
export const gangPort = (leader: Placement, isTaken?: (port: number) => boolean): number =>
  freePort(meetingPort(leader), isTaken);

/** Tells one member of a gang its rank and where the others are. */
export function gangEnvironment(
  hosts: ReadonlyMap<string, Host>,
  members: readonly Placement[],
  rank: number,
  port?: number,
): Record<string, string> {
  const [leader] = members;
  if (!leader || members.length === 1) return {};
  const isOnOneHost = members.every(({ host }) => host === leader.host);
  const addresses = members.map(({ host }) =>
    isOnOneHost ? "127.0.0.1" : (hosts.get(host)?.capabilities.address ?? host),
  );
  const meeting = {
    MASTER_ADDR: String(addresses[0]),
    MASTER_PORT: String(port ?? meetingPort(leader)),
    NNODES: String(members.length),
    NODE_RANK: String(rank),
    NPROC_PER_NODE: String(members[rank]?.units.length),
  };
  return { ...withTorchrunNames(meeting), TENURE_RANK: String(rank), TENURE_PEERS: addresses.join(",") };
}
