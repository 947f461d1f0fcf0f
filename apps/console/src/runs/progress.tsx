import { passRateOf } from "@tenure/evals/results";
import { doneOf } from "@tenure/evals/runs";
import { shownStatus, unrankedOf, unscoredOf } from "@tenure/reports/standing";
import { grouped, percent } from "@tenure/reports/wording";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { share } from "../parts/format.ts";
import { Badge, type Tone } from "../parts/parts.tsx";
import "./runs.css";

export type Listing = Answers["/api/runs"][number];

export const OUTCOMES = ["passed", "failed", "errored", "skipped"] as const;

export const TONES: Record<(typeof OUTCOMES)[number] | Listing["status"] | "unscored", Tone> = {
  passed: "good",
  failed: "bad",
  errored: "warn",
  unscored: "warn",
  skipped: "quiet",
  running: "accent",
  complete: "good",
  incomplete: "warn",
};

export function RunBadge(run: Pick<Listing, "status" | "observed">): ReactNode {
  const status = shownStatus(run);
  return <Badge tone={TONES[status]}>{status}</Badge>;
}

/** As `tenure runs` and `tenure eval` count it. */
export const doneText = ({ totals }: Pick<Listing, "totals">): string =>
  `${grouped(doneOf(totals))} of ${grouped(totals.cases)}`;

interface RateProps {
  readonly counts: Listing["totals"];
  readonly run: { readonly stoppedEarly?: unknown };
}

/** A pass rate, with the cases that it leaves out beside it. */
export function Rate({ counts, run }: RateProps): ReactNode {
  const rate = percent(passRateOf(counts));
  const unranked = unrankedOf(counts, run);
  const caveat = unranked ?? unscoredOf(counts, run).join(", ");
  return (
    <>
      {unranked ? <span className="quiet">{rate}</span> : <b>{rate}</b>}{" "}
      {caveat && <small className="warn">{caveat}</small>}
    </>
  );
}

export function Progress({ totals }: Pick<Listing, "totals">): ReactNode {
  const reading = [...OUTCOMES, "pending" as const].map((name) => `${grouped(totals[name])} ${name}`).join(", ");
  return (
    <div
      className="progress"
      role="progressbar"
      aria-label="Cases done"
      aria-valuemax={totals.cases}
      aria-valuenow={doneOf(totals)}
      aria-valuetext={reading}
      title={reading}
    >
      {OUTCOMES.map((name) => (
        <i key={name} className={name} style={{ width: share(totals[name] / (totals.cases || 1)) }} />
      ))}
    </div>
  );
}
