import { confinementOf, gpuScopeOf, islandAggregate, occupantUnder } from "@tenure/claims";
import type { Context } from "@tenure/commands";
import type { Occupant, Placement } from "@tenure/contracts";
import type { Guard } from "@tenure/host";
import { localGpuIslands } from "@tenure/queries";

/** The guard as its claim records it. */
export function occupantOf({ state }: Context, { occupant }: Guard, placement: Placement | undefined): Occupant {
  const island = placement && state.peek(islandAggregate, placement.island);
  return island ? occupantUnder(island, placement, occupant) : occupant;
}

/** Keeps a job to what it was granted, as far as this host can. Resolves to whether other GPUs are hidden from it. */
export async function confine(context: Context, guard: Guard, placement: Placement | undefined): Promise<boolean> {
  const { state, gpus } = context;
  // A job with no claim of its own works under that of its caller.
  if (!placement && gpuScopeOf(gpus?.env ?? {}).enclosing) return false;
  const island = placement && state.peek(islandAggregate, placement.island);
  const hostIslands = localGpuIslands(context).map(([, each]) => each);
  const enforced = await guard.confine?.(confinementOf(hostIslands, island, placement));
  return enforced?.gpus ?? false;
}
