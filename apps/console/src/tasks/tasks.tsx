import { formatDuration, shortId } from "@tenure/contracts";
import { TASK_STATUSES } from "@tenure/workflow";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { OBSERVE_MS, useQuery, useShownTime } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { FIRST_PAGE, NoRows, PAGE_ROWS, Pager, useOffset } from "../parts/pager.tsx";
import { Answer, Card, ChoiceFilter, Heading, Sentence, TextFilter } from "../parts/parts.tsx";
import { Table } from "../parts/table.tsx";
import { useWhyWaiting } from "./queue.ts";
import { Counts, Given, ParentLink, StatusBadge, type TaskRow } from "./status.tsx";
import "./tasks.css";

const KINDS: Record<TaskRow["kind"], string> = {
  command: "command",
  workflow: "workflow",
  eval: "run",
  serve: "model server",
  claim: "claim",
};

export function kindOf({ kind, item, counts }: TaskRow): string {
  if (item !== undefined) return "item";
  return counts ? "sweep" : KINDS[kind];
}

const Name = (row: TaskRow): ReactNode => (
  <div className="task-name">
    <Link className="row-link cut" to={`/tasks/${row.task}`}>
      <Given text={row.name} erased={row.erased} />
    </Link>
    <small className="cut">
      <code>{shortId(row.task)}</code> {kindOf(row)}
      {row.parentName !== undefined && (
        <>
          {" of "}
          <ParentLink {...row} />
        </>
      )}
    </small>
  </div>
);

function Progress({ counts, reason, erased, step, stepsDone, stepCount }: TaskRow): ReactNode {
  const where = step !== null && stepCount > 1 && `Step ${stepsDone + 1} of ${stepCount}${erased ? "" : `, ${step}`}`;
  const words = [where, !erased && reason].filter(Boolean).join(": ");
  return (
    <>
      {counts && <Counts counts={counts} />}
      <span className="quiet task-reason" title={words}>
        <Sentence text={words} />
      </span>
    </>
  );
}

export function TaskTable({ rows }: { readonly rows: readonly TaskRow[] }): ReactNode {
  const now = useShownTime();
  const whyWaiting = useWhyWaiting(rows);
  return (
    <div className="task-table">
      <Table
        rows={rows}
        keyOf={({ task }) => task}
        columns={[
          { title: "Task", cell: Name },
          { title: "Status", cell: StatusBadge },
          {
            title: "Progress",
            kind: "wide",
            cell: (row) => (
              <Progress {...row} reason={(row.status === "Waiting" && whyWaiting(row.task)) || row.reason} />
            ),
          },
          { title: "User", cell: ({ user }) => user },
          { title: "Changed", kind: "number", cell: ({ since }) => `${formatDuration(now - Date.parse(since))} ago` },
          { title: "Submitted", kind: "number", cell: ({ submittedAt }) => dayAndTime(submittedAt) },
        ]}
      />
    </div>
  );
}

export function TasksView(): ReactNode {
  const { status, search, items } = useAddress().params;
  const topLevel = items ? undefined : "true";
  const tasks = useQuery(
    "/api/tasks",
    { status, search, topLevel, offset: useOffset(), limit: PAGE_ROWS + 1 },
    { everyMs: OBSERVE_MS },
  );
  const filters = (
    <>
      <TextFilter name="search" label="Name, user or id" resets={FIRST_PAGE} />
      <ChoiceFilter name="status" label="Status" choices={TASK_STATUSES} resets={FIRST_PAGE} />
      <nav className="segments" aria-label="Sweeps">
        <Link set={{ ...FIRST_PAGE, items: undefined }} aria-current={!items}>
          Sweeps as one row
        </Link>
        <Link set={{ ...FIRST_PAGE, items: "each" }} aria-current={!!items}>
          With their items
        </Link>
      </nav>
    </>
  );
  const isFiltered = Boolean(status || search);
  const none = isFiltered ? (
    <NoRows title="No task matches" advice="Clear a filter, or move to a later time." />
  ) : (
    <NoRows title="No tasks yet" advice="Start one with `tenure run -- COMMAND` or `tenure submit WORKFLOW`." />
  );
  return (
    <>
      <Heading title="Tasks" />
      <Card title="Latest first" tools={filters}>
        <Answer to={tasks}>
          {(rows) => (
            <>
              {rows.length === 0 ? none : <TaskTable rows={rows.slice(0, PAGE_ROWS)} />}
              {isFiltered && topLevel && (
                <p className="padded quiet task-note">
                  The items of sweeps are left out. <Link set={{ ...FIRST_PAGE, items: "each" }}>Look there too</Link>
                </p>
              )}
              <Pager rows={rows.length} />
            </>
          )}
        </Answer>
      </Card>
    </>
  );
}
