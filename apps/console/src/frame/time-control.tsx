import { parseDuration } from "@tenure/contracts";
import { type ReactNode, useContext } from "react";
import { dayAndTime, iso } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { adjust, go, useAddress } from "./address.tsx";
import { HeadContext, ShownTimeContext, useNow, useShownTime } from "./api.ts";

const STEPS = 500;

/** An age drifts, and the server would read a time in its own zone, so both go into the address as exact times. */
function fixed(typed: string, now: number): string {
  const age = parseDuration(typed.replace(/\s+ago$/i, ""));
  if (age._tag === "Right") return iso(now - age.right);
  const dated = /^\d?\d:\d\d/.test(typed) ? `${new Date(now).toDateString()} ${typed}` : typed;
  const time = dated.includes(":") ? Date.parse(dated) : Number.NaN;
  return Number.isNaN(time) ? typed : iso(time);
}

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

export function TimeControl({ isCutOff }: { readonly isCutOff: boolean }): ReactNode {
  const { at } = useAddress().params;
  const [now, shown] = [useNow(), useContext(ShownTimeContext)];
  const position = useContext(HeadContext)?.position;
  const jump = (form: FormData): void => go({ at: fixed(String(form.get("at")).trim(), now) });
  return (
    <div className="time-control">
      <Scrubber />
      <form action={jump}>
        <input
          name="at"
          aria-label="Go to a position, a time or an age"
          placeholder="Go to 2h, 14:30…"
          autoComplete="off"
        />
      </form>
      {at === undefined ? (
        <span className={`moment ${isCutOff ? "warn" : "good"}`}>
          <i className="lamp" />
          {isCutOff ? "Cut off" : "Live"}
          {position && <small>position {position}</small>}
        </span>
      ) : (
        <button
          type="button"
          className="moment past"
          title="Back to live"
          onClick={() => go({ at: undefined, until: undefined })}
        >
          <Icon name="clock" />
          <time>As of {/^\d+$/.test(at) ? `position ${at}` : shown === undefined ? at : dayAndTime(shown)}</time>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}
