import { formatUnits } from "@tenure/claims";
import { formatCommand, formatDuration, shortId } from "@tenure/contracts";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { useShownTime } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { Icon, type IconName } from "../parts/icon.tsx";
import { Badge, Card, Sentence } from "../parts/parts.tsx";
import { Table } from "../parts/table.tsx";
import { Counts, Given, type Status, StatusBadge, type Task, toneOf } from "./status.tsx";

const ICONS: Record<Status, IconName> = {
  Pending: "dot",
  Submitted: "dot",
  Running: "play",
  Waiting: "clock",
  Blocked: "warning",
  Done: "check",
  Failed: "close",
  Cancelled: "minus",
};

/** Each opens the story of its claim. */
export const Placements = ({ placements }: Pick<Task, "placements">): ReactNode =>
  placements.map(({ claim, island, units }) => (
    <Link key={claim} className="placement" set={{ why: claim }}>
      {island}[{formatUnits(units)}]
    </Link>
  ));

function Attempt({ task, attempt }: { readonly task: Task; readonly attempt: Task["attempts"][number] }): ReactNode {
  const { step, number, outcome, startedAt, endedAt, placements, reason, rewound, preempted } = attempt;
  const { params } = useAddress();
  const now = useShownTime();
  const took = formatDuration((endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt));
  const isShown = params.step === step && params.attempt === String(number);
  const isLost = outcome === "running" && task.observed?.ownerGone;
  return (
    <li>
      {task.erased || task.kind === "eval" ? (
        <b>Attempt {number}</b>
      ) : (
        <Link set={{ step, attempt: number }} reveal="output" aria-current={isShown} title="Show its output">
          Attempt {number}
        </Link>
      )}
      <span className={outcome === "failed" || isLost ? "bad" : undefined}>
        {isLost ? "its end is unknown" : `${preempted ? "pre-empted" : outcome} ${endedAt ? "after" : "for"} ${took}`}
        {reason && !task.erased && <Sentence text={`: ${reason}`} />}
      </span>
      <time>{dayAndTime(startedAt)}</time>
      {placements.length > 0 && (
        <span>
          on <Placements placements={placements} />
        </span>
      )}
      {rewound && <Badge tone="warn">rewound</Badge>}
    </li>
  );
}

function whatItRuns({ command = [], eval: suite }: Task["steps"][number]): string {
  if (suite !== undefined) return `eval ${suite}`;
  const [shell, flag, script] = command;
  return shell === "sh" && flag === "-c" && command.length === 3 ? (script ?? "") : formatCommand(command);
}

function Step({
  task,
  step,
  index,
}: {
  readonly task: Task;
  readonly step: Task["steps"][number];
  readonly index: number;
}): ReactNode {
  const { name, kind, status, needs, preemptible, join, counts, output } = step;
  const notes = [
    needs,
    preemptible && "pre-emptible",
    kind !== "pure" && kind,
    typeof join === "object" ? `needs ${join.atLeast} items` : join === "best-effort" && join,
  ];
  return (
    <li>
      <span className={`step-mark ${toneOf(step)}`}>
        <Icon name={status === "Done" && toneOf(step) === "warn" ? "warning" : ICONS[status]} />
      </span>
      <div className="step-title">
        <b>
          <Given text={name} erased={task.erased} />
        </b>
        <StatusBadge {...step} />
        {task.compensationsDue.includes(name) && <Badge tone="warn">compensation due</Badge>}
        <small>{notes.filter(Boolean).join(", ")}</small>
      </div>
      {!task.erased && (
        <code className="step-command">
          <Sentence text={whatItRuns(step)} />
        </code>
      )}
      {counts && <Counts counts={counts} />}
      {output && step.eval === undefined && (
        <small className="step-command">
          Gave <Sentence text={output} />
        </small>
      )}
      {step.eval !== undefined &&
        step.children.map((run) => (
          <Link key={run} to={`/runs/${run}`}>
            Results of run {shortId(run)}
          </Link>
        ))}
      <ul className="attempts">
        {task.attempts
          .filter(({ stepIndex }) => stepIndex === index)
          .map((attempt) => (
            <Attempt key={attempt.number} task={task} attempt={attempt} />
          ))}
      </ul>
    </li>
  );
}

export const Steps = (task: Task): ReactNode => (
  <Card title="Steps">
    <ol className="steps">
      {task.steps.map((step, index) => (
        <Step key={index} task={task} step={step} index={index} />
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
