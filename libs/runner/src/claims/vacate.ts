import { type Claim, claimOn, type IslandCommand, islandAggregate, type Loss, strand } from "@tenure/claims";
import { type Context, changeIsland } from "@tenure/commands";
import type { Survivor } from "@tenure/contracts";
import type { Sighting } from "@tenure/host";
import { accepted, type TransactOptions } from "@tenure/log";

export type Vacating =
  | { readonly kind: "freed" }
  | { readonly kind: "stranded"; readonly why: string; readonly survivors: readonly Survivor[] };

interface Eviction extends Pick<TransactOptions, "outlast"> {
  readonly island: string;
  readonly claim: string;
  readonly graceMs: number;
  /** When its holder was lost, to go on record even if the claim cannot end. */
  readonly loss?: Loss | undefined;
  /** The command that ends the claim, given the occupants that were seen gone. */
  end(gone: readonly string[]): IslandCommand;
}

function obstacleIn(sightings: readonly Sighting[]): Vacating | undefined {
  const survivors = sightings.flatMap((sighting) => (sighting.kind === "alive" ? sighting.survivors : []));
  const names = survivors.map(({ name, pid, user }) => `${name} (pid ${pid}, ${user})`).join(", ");
  if (survivors.length > 0) return { kind: "stranded", why: `these processes could not be ended: ${names}`, survivors };
  const [why] = sightings.flatMap((sighting) => (sighting.kind === "unseen" ? sighting.why : []));
  return why === undefined ? undefined : { kind: "stranded", why, survivors };
}

function evictAll(
  { machine }: Context,
  claim: Claim | undefined,
  graceMs: number,
  callerIsDone: boolean,
): Promise<Sighting[]> {
  const evictions = (claim?.occupants ?? []).map((occupant): Promise<Sighting> | Sighting =>
    occupant.kind === "caller" && callerIsDone ? { kind: "gone" } : machine.evict(occupant, graceMs),
  );
  return Promise.all(evictions);
}

/**
 * Ends a claim's processes and then the claim, or records why it cannot. Only its holder may say `callerIsDone`:
 * that a program which claimed through the SDK has finished with the units, though it lives on.
 */
export async function vacate(context: Context, eviction: Eviction, callerIsDone: boolean): Promise<Vacating> {
  const { island, graceMs, outlast } = eviction;
  for (;;) {
    const claim = claimOn(await context.state.load(islandAggregate, island), eviction.claim);
    const obstacle = obstacleIn(await evictAll(context, claim, graceMs, callerIsDone));
    if (obstacle?.kind === "stranded") {
      accepted(
        await changeIsland(context, island, strand(eviction.claim, obstacle.why, obstacle.survivors, eviction.loss), {
          outlast,
        }),
      );
      return obstacle;
    }
    const gone = claim?.occupants.map((occupant) => occupant.id) ?? [];
    // No other occupant can come once the holder is done. The next claimant would have to check each lock that it met.
    if (callerIsDone) context.locks?.remove(eviction.claim);
    const outcome = await changeIsland(context, island, eviction.end(gone), { outlast, sharedAs: "end" });
    // An occupant that came through the gate meanwhile has to be looked for too.
    if (outcome.kind === "refused" && outcome.refusal.code === "occupied") continue;
    if (outcome.kind === "unknown" && !(await outcome.landed) && !context.log.closed.aborted) continue;
    if (outcome.kind === "refused") accepted(outcome);
    if (!callerIsDone) context.locks?.remove(eviction.claim);
    return { kind: "freed" };
  }
}
