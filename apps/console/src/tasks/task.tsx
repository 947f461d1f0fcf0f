import { shortId } from "@tenure/contracts";
import { grouped } from "@tenure/reports/wording";
import type { Answers } from "@tenure/server";
import type { ReactNode } from "react";
import { WhyDrawer } from "../fleet/why.tsx";
import { Link } from "../frame/address.tsx";
import { OBSERVE_MS, useQuery } from "../frame/api.ts";
import { dayAndTime } from "../parts/format.ts";
import { Answer, Card, Empty, Heading, Notice, Verbatim } from "../parts/parts.tsx";
import { Rewinds, Steps } from "./steps.tsx";
import "./tasks.css";
import { TaskBadge, TaskTable, TONES } from "./tasks.tsx";

type Task = Answers["/api/tasks/{id}"];

const MOST_CHILDREN = 200;

function Output({ task }: Task): ReactNode {
  const output = useQuery("/api/tasks/{id}/output", { id: task }, { everyMs: OBSERVE_MS });
  return (
    <Card title="Output">
      <Answer to={output}>
        {({ text, omittedBytes }) =>
          text === "" ? (
            <Empty
              title="No output here"
              advice="The log holds the output of detached and remote jobs. Other jobs write to the terminal or to files of whoever started them."
            />
          ) : (
            <div className="padded output">
              {omittedBytes > 0 && (
                <small>
                  The first {grouped(omittedBytes)} bytes are left out. <code>tenure logs {shortId(task)}</code> shows
                  all.
                </small>
              )}
              <Verbatim label="Output text" text={text} />
            </div>
          )
        }
      </Answer>
    </Card>
  );
}

const Details = (task: Task): ReactNode => (
  <>
    <Heading title={task.name}>
      <TaskBadge {...task} />
      <span className="quiet">
        {task.kind} <code>{shortId(task.task)}</code>, submitted by {task.user} on {dayAndTime(task.submittedAt)}
        {task.owner && `, driven by process ${task.owner.pid} on ${task.owner.host}`}
        {task.deleted && ", since deleted"}
      </span>
      <span className="links">
        {task.parent && (
          <Link className="button" to={`/tasks/${task.parent}`}>
            Parent task
          </Link>
        )}
        {task.kind === "eval" && (
          <Link className="button" to={`/runs/${task.task}`}>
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
    {task.reason && <Notice tone={TONES[task.status]} text={task.reason} />}
    <div className="beside">
      <div className="stack">
        <Steps {...task} />
        {task.rewinds.length > 0 && <Rewinds {...task} />}
        {task.children.length > 0 && (
          <Card
            title="Child tasks"
            tools={
              task.children.length > MOST_CHILDREN && (
                <small>
                  The first {MOST_CHILDREN} of {grouped(task.children.length)}
                </small>
              )
            }
          >
            <TaskTable rows={task.children.slice(0, MOST_CHILDREN)} />
          </Card>
        )}
        <Output {...task} />
      </div>
      <WhyDrawer />
    </div>
  </>
);

export function TaskView({ id }: { readonly id: string }): ReactNode {
  return (
    <Answer to={useQuery("/api/tasks/{id}", { id }, { everyMs: OBSERVE_MS })}>{(task) => <Details {...task} />}</Answer>
  );
}
