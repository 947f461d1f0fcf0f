import { type ReactNode, useContext } from "react";
import { dayAndTime, iso } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { adjust, go, useAddress } from "./address.tsx";
import { HeadContext, ShownTimeContext, useNow, useShownTime } from "./api.ts";
import { type Lag, Lamp } from "./freshness.tsx";
import { GoTo } from "./go-to.tsx";

const STEPS = 500;

export const PRESENT = { at: undefined, until: undefined } as const;

/** Moves every view through the whole life of the store. Its far end is the present. */
function Scrubber(): ReactNode {
  const [now, shown] = [useNow(), useShownTime()];
  const began = Date.parse(useContext(HeadContext)?.began ?? iso(now));
  const stepMs = Math.max(1, now - began) / STEPS;
  const moveTo = (step: number): void => adjust({ at: step === STEPS ? undefined : iso(began + step * stepMs) });
  return (
    <input
      type="range"
      aria-label="Time, from the founding of the store to now"
      aria-valuetext={dayAndTime(shown)}
      max={STEPS}
      value={Math.round((shown - began) / stepMs)}
      onChange={({ target }) => moveTo(target.valueAsNumber)}
    />
  );
}

export function TimeControl({ lag }: { readonly lag: Lag | undefined }): ReactNode {
  const { at } = useAddress().params;
  const shown = useContext(ShownTimeContext);
  return (
    <div className="time-control">
      <Scrubber />
      <GoTo />
      {at === undefined ? (
        <Lamp lag={lag} />
      ) : (
        <button type="button" className="moment past" title="Back to live" onClick={() => go(PRESENT)}>
          <Icon name="clock" />
          <time>As of {/^\d+$/.test(at) ? `position ${at}` : shown === undefined ? at : dayAndTime(shown)}</time>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}
