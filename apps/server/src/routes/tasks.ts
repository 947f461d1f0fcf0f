import { mayReadOutput } from "@tenure/policy";
import { resolveTask, TaskDetail, TaskList } from "@tenure/projections";
import { fleetAt, OutputTail, outputTail, readingAt, taskDetail, tasks } from "@tenure/queries";
import { TASK_STATUSES } from "@tenure/workflow";
import { HttpError } from "../failures.ts";
import { choice, count, idOf, route, text } from "../route.ts";

const id = idOf("task");

export const TASK_ROUTES = {
  "/api/tasks": route({
    summary: "The tasks, the latest submitted first",
    projection: "fleet",
    parameters: {
      status: choice("Only tasks in this state.", TASK_STATUSES),
      search: text("Only tasks whose id, name or user holds this, in any letter case."),
      topLevel: choice("Whether to leave out the items of sweeps.", ["true", "false"]),
      offset: count("How many to pass over."),
      limit: count("How many to give. By default, all."),
    },
    answer: TaskList,
    ask: (context, { status, topLevel, ...query }) =>
      tasks(context, {
        ...query,
        statuses: status && [status],
        levels: topLevel === "true" ? ["top", "child"] : undefined,
      }),
  }),
  "/api/tasks/{id}": route({
    summary: "One task, with its steps, attempts and rewinds",
    projection: "fleet",
    parameters: { id },
    answer: TaskDetail,
    ask: (context, { id, at }) => taskDetail(context, id, at),
  }),
  "/api/tasks/{id}/output": route({
    summary: "The end of a task's output",
    projection: "fleet",
    parameters: { id },
    answer: OutputTail,
    async ask(context, { id, at }) {
      const fleet = await fleetAt(context, at);
      const task = resolveTask(fleet, context.log.key, id);
      if (!mayReadOutput(context.log.trust, context.log.key, task.task)) {
        throw new HttpError(403, `This output is for ${task.task.submitter.name} and administrators.`);
      }
      return outputTail(context, task, readingAt(context.home, fleet, at));
    },
  }),
};
