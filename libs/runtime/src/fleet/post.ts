import { type Capabilities, hostAggregate, islandAggregate } from "@tenure/claims";
import { describeProcess, TenureError } from "@tenure/contracts";
import { accepted, isOpen } from "@tenure/log";
import * as E from "fp-ts/lib/Either.js";
import { announceThisHost } from "../claims/index.ts";
import { type Context, changeIsland } from "../core/index.ts";

// A host has one post for a worker. These take it up and leave it, by announcing the host.

export type HostProfile = Partial<Pick<Capabilities, "tags" | "region" | "address" | "admits">>;

const UP = { state: "up", problem: undefined, draining: undefined } as const;

async function refuseIfUnfit({ log, fleet, machine }: Context): Promise<void> {
  const { host } = machine.self;
  const known = fleet.peek(hostAggregate, host);
  const other = known?.capabilities.worker;
  if (other && ["alive", "stopped"].includes(machine.presenceOf(other))) {
    throw new TenureError("input", `${host} already has a worker: ${describeProcess(other)}. Stop that one first.`);
  }
  if (isOpen(log.trust)) return;
  const isStranger = log.trust.founding && !log.trust.keys.has(log.key);
  const author = isStranger ? undefined : await log.enrol();
  if (!author || author.role === "user" || (known?.key && known.key !== log.key && author.host !== host)) {
    throw new TenureError(
      "failed",
      `This key is not enrolled to speak for ${host}. Ask an administrator to run: tenure key enrol ${log.key} --host ${host}`,
    );
  }
}

/** Islands that an earlier key announced, as before a move from SQLite, become this key's. */
async function adoptIslands(context: Context): Promise<void> {
  const { log, fleet, machine } = context;
  if (isOpen(log.trust)) return;
  for (const [id, { inventory, hostKey }] of fleet.live(islandAggregate)) {
    if (inventory?.host !== machine.self.host || hostKey === log.key) continue;
    const outcome = await changeIsland(context, id, (island) =>
      E.right(island.inventory ? [{ type: "IslandAnnounced", data: island.inventory }] : []),
    );
    if (outcome.kind !== "refused") accepted(outcome);
  }
}

/** The profile replaces the host's last one whole, so that a flag that is left out no longer holds. */
export async function takePost(context: Context, { tags = [], region, address, admits }: HostProfile): Promise<void> {
  await refuseIfUnfit(context);
  await announceThisHost(context, { ...UP, tags, region, address, admits, worker: context.machine.self });
  await adoptIslands(context);
}

/** Also takes back a report that the host was silent. */
export const announceState = (context: Context, isDraining: boolean): Promise<void> =>
  announceThisHost(context, { ...UP, draining: isDraining || undefined });

/** Commands that are typed on the host itself can still claim there. */
export const leavePost = (context: Context): Promise<void> => announceThisHost(context, { ...UP, worker: undefined });
