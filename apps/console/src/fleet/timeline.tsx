import { type KeyboardEvent, type PointerEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { adjust, useAddress } from "../frame/address.tsx";
import { useShownTime } from "../frame/api.ts";
import { clamp, clockTime, dayAndTime, iso, share } from "../parts/format.ts";
import { across, ticksOf } from "../parts/ticks.ts";
import { layOut, type Stretch } from "./layout.ts";
import { Marks } from "./marks.tsx";
import type { Window } from "./window.ts";

/** Rows are drawn this far beyond those in sight, and again after each scroll of that far. */
const MARGIN_PX = 300;
const MOST_TICKS = 8;
const PAGE_PX_PER_TICK = 130;

/** How far each key moves the cursor, as a share of the width. */
const KEY_STEPS: Readonly<Record<string, number>> = {
  ArrowLeft: -0.01,
  ArrowRight: 0.01,
  ArrowDown: -0.01,
  ArrowUp: 0.01,
  PageDown: -0.1,
  PageUp: 0.1,
  Home: -1,
};

export function Timeline({ stretch, until }: { readonly stretch: Stretch } & Pick<Window, "until">): ReactNode {
  const { from, to } = stretch;
  const { at, why } = useAddress().params;
  const shown = useShownTime();
  const plot = useRef<HTMLDivElement>(null);
  const [band, setBand] = useState(0);
  const layout = useMemo(() => layOut(stretch), [stretch]);
  const cursor = at === undefined ? 1 : clamp(across(stretch, shown), 0, 1);
  const ticks = ticksOf(stretch, Math.min(MOST_TICKS, innerWidth / PAGE_PX_PER_TICK));

  function moveTo(part: number): void {
    const isPresent = part >= 1 && until === undefined;
    adjust({ at: isPresent ? undefined : iso(from + clamp(part, 0, 1) * (to - from)), until });
  }

  function drag(event: PointerEvent): void {
    const { currentTarget, target, pointerId, clientX, button, type } = event;
    const isGrab = type === "pointerdown" && button === 0 && !(target as Element).closest("button");
    if (isGrab) currentTarget.setPointerCapture(pointerId);
    const bounds = plot.current?.getBoundingClientRect();
    if (bounds && currentTarget.hasPointerCapture(pointerId)) moveTo((clientX - bounds.left) / bounds.width);
  }

  function step(event: KeyboardEvent): void {
    const part = KEY_STEPS[event.key];
    if (part === undefined && event.key !== "End") return;
    event.preventDefault();
    if (part === undefined) adjust({ at: undefined, until: undefined });
    else moveTo(cursor + part);
  }

  // A finger on the rows scrolls them, and only one on the axis drags.
  const dragWithMouse = (event: PointerEvent): unknown => event.pointerType === "mouse" && drag(event);

  return (
    <div
      className="timeline"
      onScroll={({ currentTarget }) => setBand(Math.floor(currentTarget.scrollTop / MARGIN_PX))}
    >
      <div className="axis" onPointerDown={drag} onPointerMove={drag}>
        <div>
          {ticks.map(({ time, label }) => (
            <time
              key={time}
              style={{ left: share(across(stretch, time)) }}
              hidden={Math.abs(across(stretch, time) - cursor) < 0.06}
            >
              {label}
            </time>
          ))}
          <span
            className="handle"
            role="slider"
            tabIndex={0}
            aria-label="Time cursor"
            aria-valuemin={from}
            aria-valuemax={to}
            aria-valuenow={from + cursor * (to - from)}
            aria-valuetext={at === undefined ? "now" : dayAndTime(shown)}
            style={{ left: share(cursor) }}
            onKeyDown={step}
          >
            {at === undefined ? "Now" : clockTime(shown)}
          </span>
        </div>
      </div>
      <div
        className="plot"
        ref={plot}
        style={{ height: layout.height }}
        onPointerDown={dragWithMouse}
        onPointerMove={dragWithMouse}
      >
        {ticks.map(({ time }) => (
          <i key={time} className="rule" style={{ left: share(across(stretch, time)) }} />
        ))}
        <Marks
          layout={layout}
          frame={stretch}
          top={(band - 1) * MARGIN_PX}
          height={innerHeight + 3 * MARGIN_PX}
          chosen={why}
        />
        <i className="future" style={{ left: share(cursor) }} />
      </div>
    </div>
  );
}
