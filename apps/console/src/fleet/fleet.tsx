import { durationsOf, formatHours, hoursOf, UNIT_STATES, type UnitState } from "@tenure/projections";
import { grouped } from "@tenure/reports/wording";
import { type ReactNode, useMemo, useRef } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { useShownTime } from "../frame/api.ts";
import { Answer, Card, Empty, Figure, TextFilter } from "../parts/parts.tsx";
import { type Status, useStatus, useStretch } from "./answers.ts";
import "./fleet.css";
import { Holders } from "./holders.tsx";
import type { Stretch } from "./layout.ts";
import { Queue } from "./queue.tsx";
import { Stranded } from "./stranded.tsx";
import { Timeline } from "./timeline.tsx";
import { Shares, Usage } from "./usage.tsx";
import { WhyDrawer } from "./why.tsx";
import { SPANS, useWindow, type Window } from "./window.ts";
import { nounOf, STATE_NAMES } from "./wording.ts";

const ALWAYS_COUNTED: readonly UnitState[] = ["busy", "idle", "stranded", "free"];

/** The units in each state at the cursor. It is also the key to the timeline's patterns. */
function Figures({ status, stretch }: { readonly status: Status; readonly stretch: Stretch | undefined }): ReactNode {
  const time = useShownTime();
  const units = status.islands.flatMap(({ states }) => states);
  const spans = useMemo(
    () => stretch?.islands.flatMap(({ units }) => units.flatMap(({ spans }) => spans)) ?? [],
    [stretch],
  );
  const drawn = useMemo(() => new Set([...ALWAYS_COUNTED, ...spans.map(({ state }) => state)]), [spans]);
  const wasted = useMemo(() => spans.filter(({ state }) => state === "idle" || state === "stranded"), [spans]);
  const { idle, stranded } = durationsOf(
    wasted.flatMap((span) => (span.from < time ? { ...span, to: Math.min(span.to, time) } : [])),
  );
  return (
    <dl className="card figures" aria-label="Units by state">
      {UNIT_STATES.map((state) => {
        const count = units.filter((unit) => unit.state === state).length;
        const label = (
          <>
            <i className={`swatch ${state}`} /> {STATE_NAMES[state]}
          </>
        );
        return (
          (count > 0 || drawn.has(state)) && (
            <Figure key={state} label={label} tone={state === "stranded" && count > 0 ? "bad" : undefined}>
              {grouped(count)} <small>of {grouped(units.length)}</small>
            </Figure>
          )
        );
      })}
      <Figure label="Lost in this window">
        {stretch ? formatHours(hoursOf(idle + stranded)) : "…"} <small>{nounOf(status.islands)}-hours</small>
      </Figure>
    </dl>
  );
}

function SpanChoice({ span, canFit }: Window): ReactNode {
  return (
    <nav className="segments" aria-label="Length of the window">
      {(canFit ? [undefined, ...SPANS] : SPANS).map((each) => (
        <Link key={each ?? ""} set={{ span: each, until: undefined }} aria-current={each === span}>
          {each ?? "Fit"}
        </Link>
      ))}
    </nav>
  );
}

function NoIslands({ isFiltered }: { readonly isFiltered: boolean }): ReactNode {
  if (isFiltered)
    return <Empty title="No island matches" advice="The filter looks at the names of islands and hosts." />;
  return (
    <Empty
      title="No islands yet"
      advice="GPUs appear once a job or a worker has started on their machine. Declare other units with `tenure island add NAME --units N`."
    />
  );
}

/** Who holds what, when each waiter starts, and where the hours went. */
export function FleetView(): ReactNode {
  const { island = "" } = useAddress().params;
  const hours = useRef<HTMLDivElement>(null);
  const status = useStatus();
  const period = useWindow(status.units);
  const timeline = useStretch(period, status.outline);
  const tools = (
    <>
      <TextFilter name="island" label="Island or host" />
      <SpanChoice {...period} />
    </>
  );
  return (
    <>
      <title>Fleet · Tenure</title>
      <h1 className="unseen">Fleet</h1>
      {status.answer && status.answer.islands.length > 0 && (
        <Figures status={status.answer} stretch={timeline.answer} />
      )}
      <div className="fleet">
        <div className="stack present">
          <Stranded />
          <Holders status={status} />
          <Queue status={status} />
        </div>
        <div className="stack">
          <button type="button" className="skip" onClick={() => hours.current?.focus()}>
            Skip the timeline
          </button>
          <Card title="Timeline" tools={tools}>
            <Answer to={timeline}>
              {(stretch) =>
                stretch.islands.length > 0 ? (
                  <Timeline stretch={stretch} until={period.until} />
                ) : (
                  <NoIslands isFiltered={island !== ""} />
                )
              }
            </Answer>
          </Card>
          <div className="stack" ref={hours} tabIndex={-1}>
            <Usage outline={timeline.answer || timeline.error ? status.outline : undefined} />
            <Shares />
          </div>
        </div>
        <WhyDrawer />
      </div>
    </>
  );
}
