import { plural, printable } from "@tenure/contracts";
import type { ClaimStatus, IslandStatus } from "@tenure/projections";
import type { ReactNode } from "react";
import type { Asked } from "../frame/api.ts";
import { Answer, Badge, Card, Empty } from "../parts/parts.tsx";
import type { Column } from "../parts/table.tsx";
import type { Status } from "./answers.ts";
import { Age, Ahead, JobLink, JobTable, UserTotals } from "./jobs.tsx";
import { nounOf, titleOf, unitsOf } from "./wording.ts";

interface Holder extends ClaimStatus {
  readonly island: string;
  readonly isIdle: boolean;
}

const holdersOn = ({ id: island, claims, states }: IslandStatus): Holder[] =>
  claims.map((claim) => ({
    ...claim,
    island,
    isIdle: states.every(({ unit, state }) => state === "idle" || !claim.units.includes(unit)),
  }));

function Condition({ stranded, revoked, state, isIdle, heldUntil }: Holder): ReactNode {
  if (stranded) return <Badge tone="bad">stranded</Badge>;
  if (revoked) return <Badge tone="warn">stopping</Badge>;
  if (state === "reserved") return <Badge tone="quiet">reserved</Badge>;
  if (isIdle) return <Badge tone="warn">idle</Badge>;
  return heldUntil && <Badge tone="quiet">hold</Badge>;
}

const COLUMNS: readonly Column<Holder>[] = [
  {
    title: "Job",
    kind: "wide",
    cell: (holder) => (
      <>
        <div className="job">
          <JobLink id={holder.id} title={titleOf(holder)} />
          <Condition {...holder} />
          {holder.preemptible && <Badge tone="accent">pre-emptible</Badge>}
        </div>
        <small className="under">
          <b>{printable(holder.user)}</b> on {unitsOf(holder)}
        </small>
      </>
    ),
  },
  { title: "Held for", kind: "number", cell: ({ since }) => <Age since={since} /> },
  {
    title: "Ends by",
    kind: "number",
    cell: ({ endsBy }) => (endsBy ? <Ahead time={endsBy} due="overdue" /> : <span className="quiet">no limit</span>),
  },
];

/** Who holds what. The latest comes first, so that a job which has just started is in view. */
export function Holders({ status }: { readonly status: Asked<Status> }): ReactNode {
  const islands = status.answer?.islands ?? [];
  const holders = islands.flatMap(holdersOn).sort((a, b) => Date.parse(b.since) - Date.parse(a.since));
  return (
    <Card title="Holders" tools={holders.length > 0 && <Badge tone="quiet">{plural(holders.length, "claim")}</Badge>}>
      <Answer to={status}>
        {() => (
          <>
            <UserTotals
              label={`${nounOf(islands)}s held, by user`}
              rows={holders}
              sizeOf={({ units }) => units.length}
            />
            {holders.length > 0 ? (
              <JobTable columns={COLUMNS} rows={holders} />
            ) : (
              <Empty title="Nobody holds anything" />
            )}
          </>
        )}
      </Answer>
    </Card>
  );
}
