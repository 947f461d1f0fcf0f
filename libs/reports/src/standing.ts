import { shortId } from "@tenure/contracts";
import { isRankable, type RunStatus, type Standing, type Summary, standingOf } from "@tenure/evals/results";
import { grouped } from "./wording.ts";

type Observed = Pick<Summary, "status" | "observed">;
type Stopped = { readonly stoppedEarly?: unknown };

/** What people are told. The log has a killed run as running until a resume or a reap, and so has JSON. */
export const shownStatus = ({ status, observed }: Observed): RunStatus => (observed?.ownerGone ? "incomplete" : status);

export const NOT_RANKED = "not ranked";

/** `57 errored` and `3 pending`, where there are any: the cases that a score leaves out. */
export function unscoredOf(counts: Standing, run: Stopped = {}): string[] {
  const { errored, pending } = standingOf(counts, run);
  return Object.entries({ errored, pending }).flatMap(([name, count]) =>
    count > 0 ? `${grouped(count)} ${name}` : [],
  );
}

/** `not ranked: 57 errored, 3 scored`, for a score that leaves out too many cases to be set against others. */
export function unrankedOf(counts: Standing, run: Stopped = {}): string | undefined {
  const unscored = unscoredOf(counts, run);
  if (unscored.length === 0 || isRankable(standingOf(counts, run))) return undefined;
  return `${NOT_RANKED}: ${[...unscored, `${grouped(counts.passed + counts.failed)} scored`].join(", ")}`;
}

/** What a reader must know before trusting the figures. */
export function caveatsOf(summary: Summary): string[] {
  const { run, targets, erased, observed } = summary;
  const notes = targets.flatMap(({ target, note }) => (note === undefined ? [] : [`${target}: ${note}`]));
  const status = shownStatus(summary);
  if (status === "complete") return notes;
  const remedy = erased ? "It cannot be resumed." : `To finish it: tenure eval --resume ${shortId(run)}`;
  const advice = status === "running" ? "This run is still going." : remedy;
  const cause = observed?.ownerGone ? "its process has died, and " : "";
  return [`Incomplete: ${cause}pass rates leave out errored and pending cases. ${advice}`, ...notes];
}
