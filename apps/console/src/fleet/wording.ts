import { formatUnits } from "@tenure/claims";
import { formatCommand, formatDuration, shortId } from "@tenure/contracts";
import type { ClaimBar, Period, UnitState } from "@tenure/projections";
import { dayAndTime } from "../parts/format.ts";

export const STATE_NAMES: Record<UnitState, string> = {
  busy: "Busy",
  idle: "Held, idle",
  stranded: "Stranded",
  free: "Free",
  earmarked: "Earmarked",
  drained: "Drained",
  foreign: "Used unclaimed",
};

export const titleOf = ({ name, command, id }: Pick<ClaimBar, "id" | "command"> & { readonly name?: string }): string =>
  name || formatCommand(command) || `claim ${shortId(id)}`;

export const unitsOf = ({ island, units }: Pick<ClaimBar, "island" | "units">): string =>
  `${island}[${formatUnits(units)}]`;

export const nounOf = (islands: readonly { readonly kind: string }[]): string =>
  islands.every(({ kind }) => kind === "gpu") ? "GPU" : "unit";

/** To the second, and never below zero: the clocks of the store and the server may differ. */
export const timeBetween = (from: number, to: number): string =>
  formatDuration(Math.max(0, Math.round((to - from) / 1000) * 1000));

/** When something began and ended, as far as `window` shows. Its edge is never given as a start or an end. */
export function lasting(from: number | undefined, to: number, window: Period): string {
  const goesOn = to >= window.to;
  const start = from === undefined ? `since before ${dayAndTime(window.from)}` : `from ${dayAndTime(from)}`;
  if (goesOn) return `${start}, and still at ${dayAndTime(window.to)}`;
  return from === undefined ? `${start}, until ${dayAndTime(to)}` : `${start} for ${timeBetween(from, to)}`;
}
