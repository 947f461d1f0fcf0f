import type { ClaimBar, IslandSpans, Period, Span, Timeline, WaitBar } from "@tenure/projections";

// Turns a timeline into rectangles. Across, they are measured in time; down, in pixels.

export type Stretch = Pick<Timeline, "from" | "to" | "islands" | "claims" | "waits">;

export interface Box extends Period {
  readonly top: number;
  readonly height: number;
}

/** Neighbouring units that are in one state over the same time. */
export interface Patch extends Box {
  readonly span: Span;
}

/** A claim's neighbouring units. Where no patch covers it, it is busy. */
export interface Bar extends Box {
  readonly claim: ClaimBar;
  readonly patches: Patch[];
}

export interface Wait extends Box {
  readonly wait: WaitBar;
}

export interface Line {
  readonly top: number;
  readonly height: number;
  readonly label: string;
  /** Set on the title line of an island, or of the queue. */
  readonly title?: { readonly island?: IslandSpans };
}

export interface Layout {
  readonly height: number;
  readonly lines: Line[];
  readonly bars: Bar[];
  /** Units that nobody holds, and yet are not free. */
  readonly patches: Patch[];
  readonly waits: Wait[];
}

const TITLE_PX = 32;
const ROOMY_ROW_PX = 24;
const TIGHT_ROW_PX = 16;
const MOST_ROOMY_ROWS = 32;

/** Puts gpu-2 before gpu-10. */
const BY_NUMBER = new Intl.Collator("en", { numeric: true });

/** Adds a row's box, or stretches the box that ends just above it and shows the same thing. */
function stack<Stacked extends Box>(open: Map<string, Stacked>, key: string, box: Stacked, into: Stacked[]): Stacked {
  const above = open.get(key);
  if (above && above.top + above.height === box.top) return Object.assign(above, { height: above.height + box.height });
  open.set(key, box);
  into.push(box);
  return box;
}

function addIsland(
  layout: Layout,
  island: IslandSpans,
  stretch: Stretch,
  claims: ReadonlyMap<string, ClaimBar>,
  first: Pick<Box, "top" | "height">,
): void {
  const [openBars, openPatches] = [new Map<string, Bar>(), new Map<string, Patch>()];
  island.units.forEach(({ name, spans }, index) => {
    const row = { top: first.top + index * first.height, height: first.height };
    layout.lines.push({ ...row, label: name });
    let bar: Bar | undefined;
    for (const span of spans) {
      const claim = claims.get(span.claim ?? "");
      if (claim && claim !== bar?.claim) {
        const from = Math.max(claim.from, stretch.from);
        bar = stack(openBars, claim.id, { ...row, from, to: from, claim, patches: [] }, layout.bars);
      }
      // A lapsed reservation stops holding its units before the log ends it, so its spans say how long it is.
      if (claim && bar) Object.assign(bar, { to: Math.max(bar.to, span.to) });
      if (span.state === "free" || span.state === "busy") continue;
      const key = [span.state, span.from, span.to, span.claim, span.task, span.note].join();
      stack(
        openPatches,
        key,
        { ...row, from: span.from, to: span.to, span },
        claim && bar ? bar.patches : layout.patches,
      );
    }
  });
}

/** Puts each wait in the first lane that is free, and gives the number of lanes. */
function addWaits(layout: Layout, { waits, from, to }: Stretch, first: Pick<Box, "top" | "height">): number {
  const freeFrom: number[] = [];
  for (const wait of waits) {
    const period = { from: Math.max(wait.from, from), to: wait.to ?? to };
    if (period.to <= period.from) continue;
    const free = freeFrom.findIndex((time) => time <= period.from);
    const lane = free < 0 ? freeFrom.length : free;
    freeFrom[lane] = period.to;
    layout.waits.push({ ...period, top: first.top + lane * first.height, height: first.height, wait });
  }
  return freeFrom.length;
}

export function layOut(stretch: Stretch): Layout {
  const layout: Layout = { height: 0, lines: [], bars: [], patches: [], waits: [] };
  const claims = new Map(stretch.claims.map((claim) => [claim.id, claim]));
  const rows = stretch.islands.reduce((sum, { units }) => sum + units.length, 0);
  const height = rows > MOST_ROOMY_ROWS ? TIGHT_ROW_PX : ROOMY_ROW_PX;
  let top = 0;
  for (const island of stretch.islands.toSorted((a, b) => BY_NUMBER.compare(a.id, b.id))) {
    layout.lines.push({ top, height: TITLE_PX, label: island.id, title: { island } });
    addIsland(layout, island, stretch, claims, { top: top + TITLE_PX, height });
    top += TITLE_PX + island.units.length * height;
  }
  const lanes = addWaits(layout, stretch, { top: top + TITLE_PX, height });
  if (lanes === 0) return { ...layout, height: top };
  layout.lines.push({ top, height: TITLE_PX, label: "Waiting", title: {} });
  return { ...layout, height: top + TITLE_PX + lanes * height };
}

/** No screen shows more across. */
const COLUMNS = 400;

/** The boxes that reach into a band of rows. Of several that fall within one column, the first stands for all. */
export function visible<Shown extends Box>(
  boxes: readonly Shown[],
  { from, to, top, height }: Box,
  isVital: (box: Shown) => boolean = () => false,
): Shown[] {
  const columnOf = (time: number): number => Math.floor(((time - from) / (to - from)) * COLUMNS);
  const taken = new Set<string>();
  return boxes.filter((box) => {
    if (box.top >= top + height || box.top + box.height <= top) return false;
    if (columnOf(box.from) !== columnOf(box.to) || isVital(box)) return true;
    const cell = `${box.top} ${box.height} ${columnOf(box.from)}`;
    return !taken.has(cell) && taken.add(cell);
  });
}
