const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const day = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const dayOfYear = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });

type Time = string | number;

/** Times are shown in the reader's own zone. */
export const clockTime = (time: Time): string => clock.format(new Date(time));

export function calendarDay(time: Time): string {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? day : dayOfYear).format(date);
}

export const dayAndTime = (time: Time): string => `${calendarDay(time)}, ${clockTime(time)}`;

export const iso = (time: number): string => new Date(time).toISOString();

/** A CSS length for a share of the container. */
export const share = (part: number): string => `${(100 * part).toFixed(3)}%`;

export const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));
