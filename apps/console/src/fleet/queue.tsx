import { plural, printable } from "@tenure/contracts";
import { grouped } from "@tenure/reports/wording";
import type { ReactNode } from "react";
import type { Asked } from "../frame/api.ts";
import { Answer, Badge, Card, Empty, Sentence } from "../parts/parts.tsx";
import type { Column } from "../parts/table.tsx";
import type { Status } from "./answers.ts";
import { Age, Ahead, JobLink, JobTable, UserTotals } from "./jobs.tsx";

type Waiter = Status["waiting"][number] & { readonly id: string; readonly place: number };

const waitersIn = ({ waiting, observed }: Status): Waiter[] =>
  waiting.map((waiter, index) => ({
    ...waiter,
    id: waiter.task,
    place: index + 1,
    ...(observed?.deadWaiters.includes(waiter.task) && { reason: "its process is gone", expectedStart: null }),
  }));

const COLUMNS: readonly Column<Waiter>[] = [
  { title: "#", kind: "number", cell: ({ place }) => <span className="quiet">{grouped(place)}</span> },
  {
    title: "Job",
    kind: "wide",
    cell: ({ id, name, user, reason, priority, preemptible }) => (
      <>
        <div className="job">
          <JobLink id={id} title={name} />
          {priority !== 0 && <Badge tone="quiet">priority {priority}</Badge>}
          {preemptible && <Badge tone="accent">pre-emptible</Badge>}
        </div>
        <small className="under">
          <b>{printable(user)}</b> · <Sentence text={reason} />
        </small>
      </>
    ),
  },
  { title: "Waited", kind: "number", cell: ({ since }) => <Age since={since} /> },
  {
    title: "Expected start",
    kind: "number",
    cell: ({ expectedStart }) =>
      expectedStart ? <Ahead time={expectedStart} due="now" /> : <span className="quiet">unknown</span>,
  },
];

function Waiters(status: Status): ReactNode {
  const waiters = waitersIn(status);
  if (waiters.length === 0) return <Empty title="Nobody is waiting" />;
  return (
    <>
      <UserTotals label="Waiting tasks, by user" rows={waiters} sizeOf={() => 1} />
      <JobTable columns={COLUMNS} rows={waiters} />
      <p className="note">
        Starts assume that each job uses its whole time limit. Behind one with none, they are unknown.
      </p>
    </>
  );
}

export function Queue({ status }: { readonly status: Asked<Status> }): ReactNode {
  const count = status.answer?.waiting.length ?? 0;
  return (
    <Card title="Queue" tools={count > 0 && <Badge tone="quiet">{plural(count, "task")}</Badge>}>
      <Answer to={status}>{(answer) => <Waiters {...answer} />}</Answer>
    </Card>
  );
}
