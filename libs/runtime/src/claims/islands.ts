import {
  announceHost,
  announceIsland,
  type Capabilities,
  type Inventory,
  MAX_UNITS,
  type Measurement,
} from "@tenure/claims";
import { Id, TenureError } from "@tenure/contracts";
import { accepted } from "@tenure/log";
import * as E from "fp-ts/lib/Either.js";
import { type Context, changeHost, changeIsland } from "../core/index.ts";

export async function announceThisHost(context: Context, changes: Partial<Capabilities>): Promise<void> {
  accepted(await changeHost(context, announceHost(changes)));
}

export async function recordMeasurement(context: Context, measurement: Measurement): Promise<void> {
  accepted(await changeHost(context, () => E.right([{ type: "IslandMeasured", data: measurement }])));
}

export interface Declaration {
  readonly name: string;
  readonly units: number;
  readonly tags?: readonly string[] | undefined;
  readonly memoryMiB?: number | undefined;
}

/** Declares a pool of exclusive units on this host, or changes one. Claims on it keep the units that they hold. */
export async function declareIsland(
  context: Context,
  { name, units, tags = [], memoryMiB }: Declaration,
): Promise<void> {
  if (!Id.is(name)) throw new TenureError("input", `"${name}" cannot name an island. Use ${Id.name}.`);
  if (!Number.isInteger(units) || units < 1 || units > MAX_UNITS) {
    throw new TenureError("input", `An island has from 1 to ${MAX_UNITS} units, not ${units}.`);
  }
  const inventory: Inventory = {
    host: context.machine.self.host,
    kind: "declared",
    tags,
    units: Array.from({ length: units }, (_, index) => ({ name: String(index), memoryMiB })),
  };
  await announceThisHost(context, {});
  const declared = await changeIsland(context, name, (island) =>
    island.inventory?.kind === "gpu"
      ? E.left({ code: "name-taken", message: `${name} is an island of discovered GPUs. Choose another name.` })
      : announceIsland(inventory)(island),
  );
  accepted(declared);
}
