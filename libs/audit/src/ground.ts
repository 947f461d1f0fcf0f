import { type Site, type Unit, whyClosed } from "@tenure/claims";
import type { Position } from "@tenure/contracts";
import { Track } from "./track.ts";

/** How a unit stands, whoever holds it. */
export interface Ground {
  readonly position: Position;
  readonly use: "idle" | "busy" | "unknown" | undefined;
  /** Its host has a worker, which records its use even under a detached hold. */
  readonly isWatched: boolean;
  /** Why it is not on offer. */
  readonly closed: string | undefined;
  /** Who uses it with no claim. */
  readonly foreign: string | undefined;
}

function groundOf(site: Site, unit: Unit, position: Position): Ground {
  const { use, foreign = [] } = site.figures.units.get(unit.name) ?? {};
  return {
    position,
    use,
    isWatched: site.host.capabilities.worker !== undefined,
    closed: whyClosed(site) ?? unit.withdrawn ?? (use === "unknown" ? "its use is unknown" : undefined),
    foreign: foreign.map(({ name, pid, user }) => `${name} (pid ${pid}, ${user})`).join(", ") || undefined,
  };
}

const isSame = (a: Ground | undefined, b: Ground): boolean =>
  a !== undefined && a.use === b.use && a.isWatched === b.isWatched && a.closed === b.closed && a.foreign === b.foreign;

/** The past of one island's units. A unit has no ground while it does not exist. */
export class Terrain {
  readonly units = new Map<string, Track<Ground | undefined>>();

  constructor(
    public host: string,
    public kind: "gpu" | "declared",
  ) {}

  survey(site: Site | undefined, time: number, position: Position): void {
    const units = new Map(site?.inventory.units.map((unit) => [unit.name, unit]));
    for (const [name, track] of this.units) if (!units.has(name) && track.latest) track.set(time, undefined);
    if (!site) return;
    this.host = site.inventory.host;
    this.kind = site.inventory.kind;
    for (const [name, unit] of units) {
      const track = this.units.get(name) ?? new Track();
      const ground = groundOf(site, unit, position);
      if (!isSame(track.latest, ground)) track.set(time, ground);
      this.units.set(name, track);
    }
  }
}
