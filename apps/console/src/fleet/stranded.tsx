import { plural, printable } from "@tenure/contracts";
import { describeLength, formatHours, latestOf, type StrandedClaim } from "@tenure/projections";
import type { ReactNode } from "react";
import { OBSERVE_MS, useQuery, useShownTime } from "../frame/api.ts";
import { Badge, Card, Sentence } from "../parts/parts.tsx";
import type { Column } from "../parts/table.tsx";
import { JobLink, JobTable } from "./jobs.tsx";
import { unitsOf } from "./wording.ts";

const columnsAt = (now: number): Column<StrandedClaim & { readonly id: string }>[] => [
  {
    title: "Units",
    kind: "wide",
    cell: (each) => (
      <>
        <JobLink id={each.id} title={unitsOf(each)} />
        <small className="under whole">
          <b>{printable(each.user)}</b> · <Sentence text={each.cause} />
        </small>
      </>
    ),
  },
  {
    title: "For",
    kind: "number",
    cell: ({ since, sinceAtLatest }) =>
      describeLength(now - Date.parse(sinceAtLatest), Math.max(1000, now - Date.parse(since))),
  },
  { title: "Hours lost", kind: "number", cell: ({ lostHours }) => formatHours(lostHours) },
];

/** The claims that hold units for nothing, if there are any. */
export function Stranded(): ReactNode {
  const { answer } = useQuery("/api/stranded", {}, { everyMs: OBSERVE_MS });
  const now = useShownTime();
  const rows = (answer ? latestOf(answer).stranded : []).map((each) => ({ ...each, id: each.claim }));
  if (rows.length === 0) return undefined;
  return (
    <Card title="Stranded" tools={<Badge tone="bad">{plural(rows.length, "claim")}</Badge>}>
      <JobTable columns={columnsAt(now)} rows={rows} />
    </Card>
  );
}
