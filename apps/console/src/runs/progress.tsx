import { grouped } from "@tenure/reports/wording";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { share } from "../parts/format.ts";
import { Badge, type Tone } from "../parts/parts.tsx";
import "./runs.css";

type Listing = Answers["/api/runs"][number];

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

export const RunBadge = ({ status, observed }: Pick<Listing, "status" | "observed">): ReactNode =>
  observed?.ownerGone ? <Badge tone="bad">interrupted</Badge> : <Badge tone={TONES[status]}>{status}</Badge>;

export const passRateOf = ({ passed, failed }: Listing["totals"]): number | null =>
  passed + failed > 0 ? passed / (passed + failed) : null;

export function Progress({ totals }: Pick<Listing, "totals">): ReactNode {
  const reading = [...OUTCOMES, "pending" as const].map((name) => `${grouped(totals[name])} ${name}`).join(", ");
  return (
    <div
      className="progress"
      role="progressbar"
      aria-label="Cases settled"
      aria-valuemax={totals.cases}
      aria-valuenow={totals.cases - totals.pending}
      aria-valuetext={reading}
      title={reading}
    >
      {OUTCOMES.map((name) => (
        <i key={name} className={name} style={{ width: share(totals[name] / (totals.cases || 1)) }} />
      ))}
    </div>
  );
}
