import { formatUnits } from "@tenure/claims";
import { formatCommand, formatDuration } from "@tenure/contracts";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { Link } from "../frame/address.tsx";
import { useShownTime } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { Icon, type IconName } from "../parts/icon.tsx";
import { Badge, Card, Sentence } from "../parts/parts.tsx";
import { Table } from "../parts/table.tsx";
import { TONES } from "./tasks.tsx";

type Task = Answers["/api/tasks/{id}"];

const ICONS: Record<Task["steps"][number]["status"], IconName> = {
  Pending: "dot",
  Submitted: "dot",
  Running: "play",
  Waiting: "clock",
  Blocked: "warning",
  Done: "check",
  Failed: "close",
  Cancelled: "minus",
};

function Attempt({ outcome, startedAt, endedAt, placements, reason, rewound }: Task["attempts"][number]): ReactNode {
  const now = useShownTime();
  const took = formatDuration((endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt));
  return (
    <li>
      <time>{dayAndTime(startedAt)}</time>
      <span className={outcome === "failed" ? "bad" : undefined}>
        {outcome} {outcome === "running" ? "for" : "after"} {took}
        {reason && (
          <>
            : <Sentence text={reason} />
          </>
        )}
      </span>
      {placements.map(({ claim, island, units }) => (
        <Link key={claim} set={{ why: claim }}>
          on {island}[{formatUnits(units)}]
        </Link>
      ))}
      {rewound && <Badge tone="warn">rewound</Badge>}
    </li>
  );
}

export const Steps = ({ steps, attempts, compensationsDue }: Task): ReactNode => (
  <Card title="Steps">
    <ol className="steps">
      {steps.map(({ name, kind, status, command, eval: suite }) => (
        <li key={name}>
          <span className={`step-mark ${TONES[status]}`}>
            <Icon name={ICONS[status]} />
          </span>
          <div className="step-title">
            <b>{name}</b>
            <Badge tone={TONES[status]}>{status}</Badge>
            {compensationsDue.includes(name) && <Badge tone="warn">compensation due</Badge>}
            {kind !== "pure" && <small>{kind}</small>}
          </div>
          <code className="step-command">{command ? formatCommand(command) : suite}</code>
          <ul className="attempts">
            {attempts
              .filter(({ step }) => step === name)
              .map((attempt) => (
                <Attempt key={attempt.startedAt} {...attempt} />
              ))}
          </ul>
        </li>
      ))}
    </ol>
  </Card>
);

export const Rewinds = ({ rewinds }: Task): ReactNode => (
  <Card title="Rewinds">
    <Table
      rows={rewinds}
      keyOf={({ position }) => position}
      columns={[
        { title: "When", cell: ({ time }) => dayAndTime(time) },
        {
          title: "Back to",
          cell: ({ to, forced }) => (
            <>
              <b>{to}</b> {forced && <Badge tone="warn">forced</Badge>}
            </>
          ),
        },
        { title: "By", cell: ({ user }) => user },
        { title: "Compensated", kind: "wide", cell: ({ compensated }) => compensated.join(", ") },
        {
          title: "Before it",
          cell: ({ position }) => <Link set={{ at: Number(position) - 1 }}>See the task as it was</Link>,
        },
      ]}
    />
  </Card>
);
