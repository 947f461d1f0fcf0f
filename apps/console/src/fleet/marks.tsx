import { plural, shortId } from "@tenure/contracts";
import type { Period } from "@tenure/projections";
import { type CSSProperties, memo, type ReactNode } from "react";
import { go } from "../frame/address.tsx";
import { dayAndTime, share } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { across } from "../parts/ticks.ts";
import { type Bar, type Box, type Layout, type Line, type Patch, visible, type Wait } from "./layout.ts";
import { lasting, STATE_NAMES, titleOf, unitsOf } from "./wording.ts";

/** A narrower bar has no room for words. */
const LEAST_LABELLED_SHARE = 0.06;
/** A narrower patch ends within a label's margin, or hardly shows. */
const SLIVER_SHARE = 0.01;

const widthIn = (frame: Period, box: Box): number => across(frame, box.to) - across(frame, box.from);

const placed = (box: Box, frame: Period, originPx = 0): CSSProperties => ({
  top: box.top - originPx,
  height: box.height,
  left: share(across(frame, box.from)),
  width: share(widthIn(frame, box)),
});

function PatchMark({
  patch,
  frame,
  bar,
}: {
  readonly patch: Patch;
  readonly frame: Period;
  /** The bar that it lies in, if any. */
  readonly bar?: Bar;
}): ReactNode {
  const { state, note, task, from, surelyFrom = from } = patch.span;
  const doubt = surelyFrom > from && `(or from as late as ${dayAndTime(surelyFrom)})`;
  const title = [
    STATE_NAMES[state],
    task && `for task ${shortId(task)}`,
    lasting(from > frame.from ? from : undefined, patch.to, frame),
    doubt,
    note && `(${note})`,
  ];
  return (
    <i
      className={`patch ${state}`}
      style={placed(patch, bar ?? frame, bar?.top)}
      title={title.filter(Boolean).join(" ")}
    />
  );
}

interface MarkProps {
  readonly frame: Period;
  readonly isChosen: boolean;
}

/** How far a label reaches depends on its words and on the screen, so any pattern in the bar may lie under it. */
const isPatterned = (bar: Bar, frame: Period): boolean =>
  bar.patches.some((patch) => widthIn(frame, patch) > SLIVER_SHARE);

const BarMark = memo(function BarMark({ bar, frame, isChosen }: MarkProps & { readonly bar: Bar }): ReactNode {
  const { claim, patches } = bar;
  const states = new Set(patches.map(({ span }) => span.state));
  const trouble = states.has("stranded") ? ", stranded" : states.has("idle") ? ", idle at times" : "";
  const description = `${titleOf(claim)}: ${claim.user} on ${unitsOf(claim)} ${lasting(claim.since, bar.to, frame)}${trouble}`;
  return (
    <button
      type="button"
      className="bar busy"
      style={placed(bar, frame)}
      title={description}
      aria-label={description}
      aria-current={isChosen}
      onClick={() => go({ why: claim.id })}
    >
      {visible(patches, { ...bar, from: frame.from, to: frame.to }, ({ span }) => span.state === "stranded").map(
        (patch) => (
          <PatchMark key={`${patch.top} ${patch.from}`} patch={patch} frame={frame} bar={bar} />
        ),
      )}
      {widthIn(frame, bar) > LEAST_LABELLED_SHARE && (
        <span className={isPatterned(bar, frame) ? "label backed" : "label"}>
          {states.has("stranded") && <Icon name="warning" />}
          <b>{titleOf(claim)}</b> {claim.user}
        </span>
      )}
    </button>
  );
});

function WaitMark({ box, frame, isChosen }: MarkProps & { readonly box: Wait }): ReactNode {
  const { task, name, user, needs } = box.wait;
  const description = `${name}: ${user} waiting for ${needs} ${lasting(box.wait.from, box.to, frame)}`;
  return (
    <button
      type="button"
      className="bar waiting"
      style={placed(box, frame)}
      title={description}
      aria-label={description}
      aria-current={isChosen}
      onClick={() => go({ why: task })}
    >
      {widthIn(frame, box) > LEAST_LABELLED_SHARE && (
        <span className="label">
          <b>{name}</b> {user}
        </span>
      )}
    </button>
  );
}

function LineMark({ top, height, label, title }: Line): ReactNode {
  const island = title?.island;
  return (
    <div className={title ? "line title" : "line"} style={{ top, height }}>
      {island ? (
        <>
          <button type="button" onClick={() => go({ why: island.id })}>
            {label}
          </button>
          <small>
            {plural(island.units.length, island.kind === "gpu" ? "GPU" : "unit")} on {island.host}
          </small>
        </>
      ) : (
        <span>{label}</span>
      )}
    </div>
  );
}

interface MarksProps {
  readonly layout: Layout;
  readonly frame: Period;
  /** The rows to draw, in pixels. */
  readonly top: number;
  readonly height: number;
  readonly chosen: string | undefined;
}

/** Draws only the rows in sight, and not again when the cursor moves, so a large fleet costs no more than a small one. */
export const Marks = memo(function Marks({ layout, frame, top, height, chosen }: MarksProps): ReactNode {
  const sight = { from: frame.from, to: frame.to, top, height };
  const lines = layout.lines.filter((line) => line.top + line.height > top && line.top < top + height);
  const lineMark = (line: Line): ReactNode => <LineMark key={line.top} {...line} />;
  const titles = lines.filter(({ title }) => title).map((line) => ({ top: line.top, mark: lineMark(line) }));
  const bars = visible(layout.bars, sight, ({ claim }) => claim.trouble !== null || claim.id === chosen).map((bar) => ({
    top: bar.top,
    mark: <BarMark key={`${bar.claim.id} ${bar.top}`} bar={bar} frame={frame} isChosen={bar.claim.id === chosen} />,
  }));
  // The Tab key follows this order, and so goes through each island's bars before it scrolls them out of sight.
  const fromTheTop = [...titles, ...bars].sort((a, b) => a.top - b.top);
  return (
    <>
      {lines.filter(({ title }) => !title).map(lineMark)}
      {visible(layout.patches, sight).map((patch) => (
        <PatchMark key={`${patch.top} ${patch.from}`} patch={patch} frame={frame} />
      ))}
      {fromTheTop.map(({ mark }) => mark)}
      {visible(layout.waits, sight).map((box) => (
        <WaitMark
          key={`${box.wait.task} ${box.wait.from}`}
          box={box}
          frame={frame}
          isChosen={box.wait.task === chosen}
        />
      ))}
    </>
  );
});
