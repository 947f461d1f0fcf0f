import { compareText, oneOf, struct } from "@tenure/contracts";
import * as t from "io-ts";
import type { Period, Vantage } from "./answer.ts";
import type { Chronicle, Life, PlacedEarmark } from "./chronicle.ts";
import type { Ground } from "./ground.ts";
import { Track } from "./track.ts";
import { heldUntil, type Trouble, troubleOf } from "./trouble.ts";

/**
 * A unit is in exactly one of these. `idle` is held but idle; a held unit whose use is not measured counts as `busy`.
 * `drained` is not on offer, for any reason. `foreign` is in use with no claim.
 */
export const UNIT_STATES = ["busy", "idle", "stranded", "free", "earmarked", "drained", "foreign"] as const;
export const UnitState = oneOf(...UNIT_STATES);
export type UnitState = t.TypeOf<typeof UnitState>;

export const Span = struct(
  {
    state: UnitState,
    /** Milliseconds since 1970, by the store's clock. */
    from: t.number,
    to: t.number,
    /** Where the log shows its cause. For a cause that is older than the period, where the period starts. */
    position: t.string,
  },
  {
    /** On a unit that is busy, idle or stranded. */
    claim: t.string,
    /** For which it is earmarked. */
    task: t.string,
    /** Why it is drained, or who the foreign user is. */
    note: t.string,
  },
);
export type Span = t.TypeOf<typeof Span>;

export const IslandSpans = t.type({
  id: t.string,
  host: t.string,
  kind: oneOf("gpu", "declared"),
  /** A unit's spans meet end to end, from when it first existed. */
  units: t.readonlyArray(t.type({ name: t.string, spans: t.readonlyArray(Span) })),
});
export type IslandSpans = t.TypeOf<typeof IslandSpans>;

export const troubleIn = (life: Life, { now, observations }: Vantage): Trouble | undefined =>
  life.end ? troubleOf(life, life.end.recordedAt) : troubleOf(life, now, observations.get(life.claim.claim));

interface Tenancy {
  readonly life: Life;
  readonly stranded: boolean;
}

/** Who held each unit, by island and unit. */
function tenanciesOf(chronicle: Chronicle, vantage: Vantage, only?: string): Map<string, Track<Tenancy | undefined>> {
  const tracks = new Map<string, Track<Tenancy | undefined>>();
  for (const life of chronicle.lives.values()) {
    if (life.island !== (only ?? life.island)) continue;
    const [trouble, to] = [troubleIn(life, vantage), heldUntil(life, vantage.now)];
    for (const unit of life.claim.units) {
      const track = tracks.get(`${life.island}/${unit}`) ?? new Track();
      track.set(life.from, { life, stranded: false });
      if (life.claim.state === "active" && life.claim.since > life.claim.until) {
        // It was committed after its reservation had lapsed, and in between anyone could have had the units.
        track.set(life.claim.until, undefined);
        track.set(life.claim.since, { life, stranded: false });
      }
      if (trouble && trouble.since < to) track.set(trouble.since, { life, stranded: true });
      track.set(to, undefined);
      tracks.set(`${life.island}/${unit}`, track);
    }
  }
  return tracks;
}

type Standing = Omit<Span, "from" | "to">;

function standingOf(ground: Ground, tenancy: Tenancy | undefined, earmark: PlacedEarmark | undefined): Standing {
  if (tenancy) {
    const { claim } = tenancy.life;
    const isMeasured = claim.heldUntil === undefined || ground.isWatched;
    const isIdle = (isMeasured && ground.use === "idle") || claim.state === "reserved";
    const state = tenancy.stranded ? "stranded" : isIdle ? "idle" : "busy";
    return { state, position: String(claim.position), claim: claim.claim };
  }
  const position = String(ground.position);
  if (ground.foreign) return { state: "foreign", position, note: ground.foreign };
  if (ground.closed) return { state: "drained", position, note: ground.closed };
  return earmark
    ? { state: "earmarked", position: String(earmark.position), task: earmark.task }
    : { state: "free", position };
}

const continues = (span: Span, standing: Standing, time: number): boolean =>
  span.to === time && (["state", "claim", "task", "note"] as const).every((key) => span[key] === standing[key]);

const NOTHING = new Track<undefined>();

/** How each unit of each island, or of one, spent a period. */
export function spansOf(chronicle: Chronicle, vantage: Vantage, period: Period, only?: string): IslandSpans[] {
  const tenancies = tenanciesOf(chronicle, vantage, only);
  const earmarksByIsland = chronicle.earmarks();

  function unitSpans(island: string, unit: string, grounds: Track<Ground | undefined>): Span[] {
    const spans: Span[] = [];
    const holders = tenancies.get(`${island}/${unit}`) ?? NOTHING;
    const earmarks = earmarksByIsland.get(island) ?? NOTHING;
    for (let from = period.from; from < period.to; ) {
      const ground = grounds.at(from);
      const tenancy = holders.at(from);
      const earmark = earmarks.at(from);
      const to = Math.min(ground.until, tenancy.until, earmark.until, period.to);
      if (ground.value) {
        const setAside = earmark.value?.units.includes(unit) ? earmark.value : undefined;
        const [standing, last] = [standingOf(ground.value, tenancy.value, setAside), spans.at(-1)];
        if (last && continues(last, standing, from)) last.to = to;
        else spans.push({ from, to, ...standing });
      }
      from = to;
    }
    return spans;
  }

  return [...chronicle.terrains]
    .filter(([id]) => id === (only ?? id))
    .sort(([a], [b]) => compareText(a, b))
    .map(([id, { host, kind, units }]) => ({
      id,
      host,
      kind,
      units: [...units].map(([name, grounds]) => ({ name, spans: unitSpans(id, name, grounds) })),
    }));
}

export type Durations = Record<UnitState, number>;

export const noDurations = (): Durations => Object.fromEntries(UNIT_STATES.map((state) => [state, 0])) as Durations;

/** Milliseconds in each state. */
export function durationsOf(spans: Iterable<Span>): Durations {
  const total = noDurations();
  for (const { state, from, to } of spans) total[state] += to - from;
  return total;
}

export const allSpans = (islands: readonly IslandSpans[]): Span[] =>
  islands.flatMap(({ units }) => units.flatMap(({ spans }) => spans));

export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
