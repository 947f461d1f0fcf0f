import { parseDuration } from "@tenure/contracts";
import { en } from "chrono-node";
import { dayAndTime, iso } from "../parts/format.ts";

/** A value for `at`, or else why not, with the times that may have been meant. */
export type Reading = { readonly at: string } | { readonly problem: string; readonly choices?: readonly number[] };

interface Log {
  readonly position: string;
  readonly time: string;
  readonly began: string | null;
}

/** As an American and a Briton would read it. A day with no time is its start. */
function timesIn(typed: string, now: number): number[] {
  const age = parseDuration(typed.replace(/\s+ago$/i, ""));
  if (age._tag === "Right") return [now - age.right];
  const times = [en.casual, en.GB].flatMap((parser) => {
    const [found] = parser.parse(typed, new Date(now));
    if (found?.text !== typed || found.end) return [];
    const date = found.date();
    // The parser takes the nearest year, which for a day in March is the next one from September on.
    if (found.start.isCertain("month") && !found.start.isCertain("year"))
      date.setFullYear(Math.min(date.getFullYear(), new Date(now).getFullYear()));
    return found.start.isCertain("hour") ? date.getTime() : date.setHours(0, 0, 0, 0);
  });
  return [...new Set(times)].sort((a, b) => a - b);
}

/** An age drifts, and the server would read a time in its own zone, so both become exact times. */
export function readMoment(typed: string, { position, time: present, began }: Log): Reading {
  if (/^\d+$/.test(typed)) {
    return Number(typed) <= Number(position) ? { at: typed } : { problem: `The log ends at position ${position}.` };
  }
  const now = Date.parse(present);
  const times = timesIn(typed, now);
  const [time] = times;
  if (time === undefined)
    return {
      problem: `"${typed}" is not a moment. Type an age such as 2h, a time such as 3 Mar 14:30, or a position.`,
    };
  if (time > now) return { problem: `${dayAndTime(time)} is in the future. It is now ${dayAndTime(now)}.` };
  if (times.length > 1)
    return {
      problem: `"${typed}" can be read in two ways. Which do you mean?`,
      choices: times.filter((each) => each <= now),
    };
  if (began !== null && time < Date.parse(began))
    return { problem: `${dayAndTime(time)} is before the log begins.`, choices: [Date.parse(began)] };
  return { at: iso(time) };
}
