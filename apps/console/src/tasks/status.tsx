import { shortId } from "@tenure/contracts";
import { describeCounts, type ItemCounts } from "@tenure/projections";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { Link } from "../frame/address.tsx";
import { Badge, Erased, Sentence, type Tone } from "../parts/parts.tsx";

export type TaskRow = Answers["/api/tasks"][number];
export type Task = Answers["/api/tasks/{id}"];
export type Status = TaskRow["status"] | "Pending";

export const TONES: Record<Status, Tone> = {
  Pending: "quiet",
  Submitted: "quiet",
  Running: "accent",
  Waiting: "warn",
  Blocked: "warn",
  Done: "good",
  Failed: "bad",
  Cancelled: "quiet",
};

interface Standing {
  readonly status: Status;
  readonly counts?: ItemCounts | undefined;
  readonly rewound?: boolean | undefined;
  readonly observed?: TaskRow["observed"];
}

/** What was taken back, or is Done without all its items, is never green. */
export function toneOf({ status, counts = {}, rewound }: Standing): Tone {
  if (rewound) return "quiet";
  return status === "Done" && Object.keys(counts).length > 1 ? "warn" : TONES[status];
}

export const StatusBadge = (standing: Standing): ReactNode =>
  standing.observed?.ownerGone ? (
    <Badge tone="bad">Owner gone</Badge>
  ) : (
    <>
      <Badge tone={toneOf(standing)}>{standing.status}</Badge> {standing.rewound && <Badge tone="warn">rewound</Badge>}
    </>
  );

/** A sweep's items by status, in words and as a bar. */
export const Counts = ({ counts }: { readonly counts: ItemCounts }): ReactNode => (
  <span className="counts">
    <span className="counts-bar" aria-hidden="true">
      {Object.entries(counts).map(
        ([status, count]) =>
          count > 0 && <i key={status} className={TONES[status as Status]} style={{ flexGrow: count }} />,
      )}
    </span>
    {describeCounts(counts)}
  </span>
);

/** Text that a user or a job gave, which an erasure replaces. */
export const Given = ({ text, erased }: { readonly text: string; readonly erased: boolean | undefined }): ReactNode =>
  erased ? <Erased /> : <Sentence text={text} />;

export const ParentLink = ({ parent, parentName, erased }: TaskRow): ReactNode =>
  parent && (
    <Link to={`/tasks/${parent}`}>
      {erased || parentName === undefined ? shortId(parent) : <Sentence text={parentName} />}
    </Link>
  );
