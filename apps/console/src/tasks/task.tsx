import { ERASED, shortId } from "@tenure/contracts";
import type { ReactNode } from "react";
import { WhyDrawer } from "../fleet/why.tsx";
import { Link } from "../frame/address.tsx";
import { OBSERVE_MS, useQuery } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { Answer, Card, Heading } from "../parts/parts.tsx";
import { Items } from "./items.tsx";
import { Output } from "./output.tsx";
import { Standing } from "./standing.tsx";
import { Counts, Given, ParentLink, StatusBadge, type Task } from "./status.tsx";
import { Placements, Rewinds, Steps } from "./steps.tsx";
import { kindOf, TaskTable } from "./tasks.tsx";

const Fact = ({ label, children }: { readonly label: string; readonly children: ReactNode }): ReactNode =>
  children && (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  );

const Facts = (task: Task): ReactNode => (
  <Card title="Details">
    <dl className="padded facts">
      <Fact label="Submitted">{`${dayAndTime(task.submittedAt)}, by ${task.user}`}</Fact>
      <Fact label={`${task.status} since`}>{task.status !== "Submitted" && dayAndTime(task.since)}</Fact>
      <Fact label="Priority">{String(task.priority)}</Fact>
      <Fact label="After">
        {task.predecessors.length > 0 &&
          task.predecessors.map((other) => (
            <div key={other.task}>
              <Link to={`/tasks/${other.task}`}>
                <Given text={other.name} erased={other.erased} />
              </Link>{" "}
              <StatusBadge {...other} />
            </div>
          ))}
      </Fact>
      <Fact label="Holds">{task.status === "Running" && task.placements.length > 0 && <Placements {...task} />}</Fact>
      <Fact label="Driven by">{task.owner && `pid ${task.owner.pid} on ${task.owner.host}`}</Fact>
      <Fact label="Folder">
        <code>{task.cwd.replace(/ \(sealed\)$/, "")}</code>
      </Fact>
    </dl>
  </Card>
);

const Details = (task: Task): ReactNode => (
  <>
    <Heading title={task.name === ERASED ? `Erased task ${shortId(task.task)}` : task.name}>
      <StatusBadge {...task} />
      {task.counts && <Counts counts={task.counts} />}
      <span className="quiet">
        <code>{shortId(task.task)}</code> {task.detached && "detached "}
        {kindOf(task)}
        {task.parent && " of "}
        <ParentLink {...task} />
        {task.deleted && ", since deleted"}
      </span>
      <span className="links">
        {(task.kind === "eval" || (task.kind === "serve" && task.parent)) && (
          <Link className="button" to={`/runs/${task.kind === "eval" ? task.task : task.parent}`}>
            Results
          </Link>
        )}
        <Link className="button" set={{ why: task.task }}>
          Why?
        </Link>
        <Link className="button" to="/log" set={{ stream: `task-${task.task}` }}>
          Events
        </Link>
      </span>
    </Heading>
    <Standing {...task} />
    <div className="beside">
      <div className="task">
        <div className="stack">
          {task.counts && <Items {...task} />}
          {task.children.length > 0 && (
            <Card title={task.kind === "eval" ? "Model servers" : "Child tasks"}>
              <TaskTable rows={task.children} />
            </Card>
          )}
          {task.kind !== "eval" && <Output {...task} />}
          {task.rewinds.length > 0 && <Rewinds {...task} />}
        </div>
        <div className="stack">
          <Steps {...task} />
          <Facts {...task} />
        </div>
      </div>
      <WhyDrawer />
    </div>
  </>
);

export function TaskView({ id }: { readonly id: string }): ReactNode {
  const detail = useQuery("/api/tasks/{id}", { id, items: "false" }, { everyMs: OBSERVE_MS });
  return <Answer to={detail}>{(task) => <Details key={task.task} {...task} />}</Answer>;
}
