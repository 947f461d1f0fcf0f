import { formatUnits } from "@tenure/claims";
import { plural } from "@tenure/contracts";
import type { Summary } from "@tenure/evals/results";
import { grouped, NO_FIGURE } from "@tenure/reports/wording";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { Link } from "../frame/address.tsx";
import { OBSERVE_MS, useQuery } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { Badge, Card, type Tone } from "../parts/parts.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { type Series, StepCharts } from "./step-charts.tsx";

type Replica = Answers["/api/runs/{id}/replicas"][number]["replicas"][number];

function limitsOf({ provider, points, refused, failed }: Answers["/api/runs/{id}/providers"][number]): Series {
  const last = points.at(-1);
  const reading = [
    last && `limit ${last.limit}${last.auto ? " (auto)" : ""}`,
    last?.servers && `over ${last.servers} servers`,
    last?.perSecond && `${Number(last.perSecond.toPrecision(3))} a second`,
    plural(refused, "refusal"),
    failed > 0 && plural(failed, "other failure"),
  ];
  return {
    name: provider,
    reading: reading.filter(Boolean).join(", "),
    steps: points.map(({ time, limit }) => ({ time, value: limit })),
    ticks: points.filter((point, index) => point.refused > (points[index - 1]?.refused ?? 0)).map(({ time }) => time),
  };
}

export function Providers(summary: Summary): ReactNode {
  const { answer: histories = [] } = useQuery("/api/runs/{id}/providers", { id: summary.run });
  if (histories.every(({ points }) => points.length === 0)) return undefined;
  return (
    <Card title="Providers" tools={<small>Calls allowed in flight; each tick below is a refusal</small>}>
      <StepCharts series={histories.map(limitsOf)} summary={summary} />
    </Card>
  );
}

const REPLICA_TONES: Record<Replica["state"], Tone> = {
  ...{ waiting: "quiet", starting: "accent", ready: "good" },
  ...{ released: "quiet", preempted: "warn", failed: "bad" },
};

function ReplicaBadge({ state, isLive }: Replica): ReactNode {
  const hasDied = !isLive && (state === "waiting" || state === "starting" || state === "ready");
  return hasDied ? <Badge tone="quiet">ended with the run</Badge> : <Badge tone={REPLICA_TONES[state]}>{state}</Badge>;
}

const REPLICA_COLUMNS: readonly Column<Replica>[] = [
  {
    title: "Replica",
    cell: ({ target, replica, task }) => (
      <Link className="row-link whole-name" to={`/tasks/${task}`}>
        {target} #{replica}
      </Link>
    ),
  },
  { title: "State", cell: ReplicaBadge },
  { title: "Since", cell: ({ since }) => dayAndTime(since) },
  { title: "Host", cell: ({ host = NO_FIGURE }) => host },
  { title: "Units", cell: ({ island, units }) => (units ? `${island}[${formatUnits(units)}]` : NO_FIGURE) },
  { title: "Cases", kind: "number", cell: ({ cases }) => grouped(cases) },
  {
    title: "Note",
    cell: ({ preemptible, reason }) => (
      <span className="whole-name quiet">{reason ?? (preemptible && "preemptible")}</span>
    ),
  },
];

export function Replicas(summary: Summary): ReactNode {
  const { answer: histories = [] } = useQuery("/api/runs/{id}/replicas", { id: summary.run }, { everyMs: OBSERVE_MS });
  if (histories.length === 0) return undefined;
  const series = histories.map(({ target, points, replicas }): Series => {
    const ready = replicas.filter(({ state, isLive }) => isLive && state === "ready").length;
    const steps = points.map((point) => ({ time: point.time, value: point.ready }));
    return { name: target, reading: `${ready} of ${replicas.length} ready`, steps, ticks: [] };
  });
  return (
    <Card title="Replicas" tools={<small>Servers that are ready</small>}>
      <StepCharts series={series} summary={summary} />
      <Table
        columns={REPLICA_COLUMNS}
        rows={histories.flatMap(({ replicas }) => replicas)}
        keyOf={({ task }) => task}
      />
    </Card>
  );
}
