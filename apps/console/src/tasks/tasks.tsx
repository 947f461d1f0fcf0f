import { formatDuration, shortId } from "@tenure/contracts";
import type { Answers } from "@tenure/server";
import { TASK_STATUSES } from "@tenure/workflow";
import type { ReactNode } from "react";
import { Link, useAddress } from "../frame/address.tsx";
import { OBSERVE_MS, useQuery, useShownTime } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { FIRST_PAGE, PAGE_ROWS, Pager, useOffset } from "../parts/pager.tsx";
import { Answer, Badge, Card, ChoiceFilter, Empty, Heading, Sentence, TextFilter, type Tone } from "../parts/parts.tsx";
import { Table } from "../parts/table.tsx";

type TaskRow = Answers["/api/tasks"][number];

export const TONES: Record<TaskRow["status"] | "Pending", Tone> = {
  Pending: "quiet",
  Submitted: "quiet",
  Running: "accent",
  Waiting: "warn",
  Blocked: "warn",
  Done: "good",
  Failed: "bad",
  Cancelled: "quiet",
};

export const TaskBadge = ({ status, observed }: TaskRow): ReactNode =>
  observed?.ownerGone ? <Badge tone="bad">Owner gone</Badge> : <Badge tone={TONES[status]}>{status}</Badge>;

export function TaskTable({ rows }: { readonly rows: readonly TaskRow[] }): ReactNode {
  const now = useShownTime();
  return (
    <Table
      rows={rows}
      keyOf={({ task }) => task}
      columns={[
        {
          title: "Task",
          cell: ({ task }) => (
            <Link className="row-link" to={`/tasks/${task}`}>
              <code>{shortId(task)}</code>
            </Link>
          ),
        },
        { title: "Status", cell: TaskBadge },
        { title: "Name", cell: ({ name }) => <span className="cut">{name}</span> },
        { title: "Kind", cell: ({ kind }) => <span className="quiet">{kind}</span> },
        { title: "Steps", kind: "number", cell: ({ stepsDone, stepCount }) => `${stepsDone} of ${stepCount}` },
        { title: "User", cell: ({ user }) => user },
        {
          title: "Reason",
          kind: "wide",
          cell: ({ reason }) => (
            <span className="quiet">
              <Sentence text={reason ?? ""} />
            </span>
          ),
        },
        { title: "Changed", kind: "number", cell: ({ since }) => `${formatDuration(now - Date.parse(since))} ago` },
        { title: "Submitted", kind: "number", cell: ({ submittedAt }) => dayAndTime(submittedAt) },
      ]}
    />
  );
}

export function TasksView(): ReactNode {
  const { status, search } = useAddress().params;
  const tasks = useQuery(
    "/api/tasks",
    { status, search, offset: useOffset(), limit: PAGE_ROWS + 1 },
    { everyMs: OBSERVE_MS },
  );
  const filters = (
    <>
      <TextFilter name="search" label="Name, user or id" resets={FIRST_PAGE} />
      <ChoiceFilter name="status" label="Status" choices={TASK_STATUSES} resets={FIRST_PAGE} />
    </>
  );
  const none =
    status || search ? (
      <Empty title="No task matches" advice="Clear a filter, or move to a later time." />
    ) : (
      <Empty title="No tasks yet" advice="Start one with `tenure run -- COMMAND` or `tenure submit WORKFLOW`." />
    );
  return (
    <>
      <Heading title="Tasks" />
      <Card title="Latest first" tools={filters}>
        <Answer to={tasks}>
          {(rows) => (
            <>
              {rows.length === 0 ? none : <TaskTable rows={rows.slice(0, PAGE_ROWS)} />}
              <Pager rows={rows.length} />
            </>
          )}
        </Answer>
      </Card>
    </>
  );
}
