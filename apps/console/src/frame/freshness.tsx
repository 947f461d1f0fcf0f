import { type ReactNode, useContext, useEffect, useState } from "react";
import { clockTime, dayAndTime } from "../parts/format.ts";
import { Notice } from "../parts/parts.tsx";
import { HeadContext, type useHead } from "./api.ts";
import { useDoubts } from "./doubts.ts";

const TICK_MS = 500;
/** The end of the log is asked for every second. */
const SILENT_AFTER_MS = 4000;
const BEHIND_AFTER_MS = 10_000;
/** A tab that comes back into view is behind for a moment. The lamp says so at once, and the notice only if it lasts. */
const NOTICE_AFTER_MS = 1000;

/** Why the page is not live. */
export interface Lag {
  readonly label: string;
  readonly since: number;
  readonly text: string;
}

/** The reader's own clock, because one that the server gives stops with the server. */
function useClock(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const tick = (): void => setTick(Date.now());
    const timer = setInterval(tick, TICK_MS);
    document.addEventListener("visibilitychange", tick);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", tick);
    };
  }, []);
  return Date.now();
}

export function useLag({ reply, failure }: ReturnType<typeof useHead>): Lag | undefined {
  const [now, doubts] = [useClock(), useDoubts()];
  const heard = reply?.asOf ?? now;
  if (failure !== undefined || now - heard > SILENT_AFTER_MS) {
    const text = `No answer since ${dayAndTime(heard)}, so this page may be out of date. ${failure ?? ""}`;
    return { label: "No answer", since: heard, text };
  }
  const late = doubts.filter(({ failure, since = now }) => failure !== undefined || now - since > BEHIND_AFTER_MS);
  if (late.length === 0) return undefined;
  const since = Math.min(...late.map(({ since = now }) => since));
  const why = late.find(({ failure }) => failure)?.failure ?? "The server is still working on it.";
  return { label: "Behind", since, text: `Part of this page has had no answer since ${dayAndTime(since)}. ${why}` };
}

export function Lamp({ lag }: { readonly lag: Lag | undefined }): ReactNode {
  const position = useContext(HeadContext)?.position;
  return (
    <span className={`moment ${lag ? "warn" : "good"}`}>
      <i className="lamp" />
      {lag?.label ?? "Live"}
      <small>{lag ? `since ${clockTime(lag.since)}` : `position ${position}`}</small>
    </span>
  );
}

export function LagNotice({ text }: Lag): ReactNode {
  const [hasLasted, setHasLasted] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setHasLasted, NOTICE_AFTER_MS, true);
    return () => clearTimeout(timer);
  }, []);
  return (
    hasLasted && (
      <div className="outdated">
        <Notice tone="warn" text={text} />
      </div>
    )
  );
}
