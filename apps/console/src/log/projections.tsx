import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { OBSERVE_MS, useQuery } from "../frame/api.ts";
import { Badge, Card } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";

type Projection = Answers["/api/projections"][number];

const TONES = { failed: "bad", behind: "warn", current: "good" } as const;
const ORDER = Object.keys(TONES);

const COLUMNS: readonly Column<Projection>[] = [
  { title: "Name", cell: ({ name }) => <a href={`/api/projections/${encodeURIComponent(name)}`}>{name}</a> },
  { title: "Version", cell: ({ version }) => version },
  { title: "Status", cell: ({ status }) => <Badge tone={TONES[status]}>{status}</Badge> },
  { title: "Position", kind: "number", cell: ({ position }) => position },
  { title: "Error", kind: "wide", cell: ({ error }) => <span className="wrapped">{error}</span> },
];

/** Those given with `--projection`, as they are now. */
export function Projections(): ReactNode {
  const { answer = [] } = useQuery("/api/projections", { at: undefined }, { everyMs: OBSERVE_MS });
  if (answer.length === 0) return undefined;
  const rows = answer.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  return (
    <Card title="Your projections">
      <Table columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />
    </Card>
  );
}
