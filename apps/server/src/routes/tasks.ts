import type { Moment } from "@tenure/contracts";
import { mayReadOutput } from "@tenure/policy";
import {
  ITEM_STATUSES,
  ItemRow,
  resolveTask,
  sourceOfAttempt,
  TaskDetail,
  TaskList,
  taskIn,
} from "@tenure/projections";
import {
  fleetAt,
  historyOfTask,
  itemsOfSweep,
  OutputTail,
  outputTail,
  readingAt,
  taskDetail,
  tasks,
} from "@tenure/queries";
import { TASK_STATUSES } from "@tenure/workflow";
import * as t from "io-ts";
import { HttpError } from "../failures.ts";
import { choice, count, idOf, pageSize, route, type Served, text } from "../route.ts";

const id = idOf("task");

const ITEM_PAGE = {
  id,
  status: choice("Only items in this state.", [...ITEM_STATUSES, "Rewound"]),
  step: text("Only the items of this step."),
  search: text("Only items whose name, parameters or id holds this, in any letter case."),
  offset: count("How many to pass over."),
  limit: pageSize,
};

/** The task whose output is asked for, and how to read that. */
async function openOutput(context: Served, typed: string, at: Moment | undefined) {
  const { log, home } = context;
  const fleet = await fleetAt(context, at);
  const found = resolveTask(fleet, log.key, typed);
  if (!mayReadOutput(log.trust, log.key, found.task)) {
    throw new HttpError(403, `This output is for ${found.task.submitter.name} and administrators.`);
  }
  return { fleet, found, reading: readingAt(home, fleet, at) };
}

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
    parameters: { id, items: choice("Whether to list a sweep's items. By default, true.", ["true", "false"]) },
    answer: TaskDetail,
    ask: (context, { id, at, items }) => taskDetail(context, id, at, { withItems: items !== "false" }),
  }),
  "/api/tasks/{id}/output": route({
    summary: "The end of a task's output, as a terminal would show it",
    projection: "fleet",
    parameters: {
      id,
      step: text("Only one attempt of this step. By default, its latest."),
      attempt: count("Only this attempt, counted from 1 for each step.", undefined, 1),
    },
    answer: OutputTail,
    async ask(context, { id, at, ...which }) {
      const { fleet, found, reading } = await openOutput(context, id, at);
      if (which.step === undefined && which.attempt === undefined) return outputTail(context, found, reading);
      const source = sourceOfAttempt(await historyOfTask(context, found.id, fleet.position), which);
      if (!source) throw new HttpError(404, `The task has no such attempt${at ? " at this moment" : ""}.`);
      return outputTail(context, found, { ...reading, source });
    },
  }),
  "/api/tasks/{id}/items": route({
    summary: "A sweep's items: failures first, and those that were rewound last",
    projection: "fleet",
    parameters: ITEM_PAGE,
    answer: t.readonlyArray(ItemRow),
    async ask(context, { id, at, ...query }) {
      const fleet = await fleetAt(context, at);
      return itemsOfSweep(fleet, resolveTask(fleet, context.log.key, id), query);
    },
  }),
  "/api/tasks/{id}/items/output": route({
    summary: "The last lines of those of a page of items that run or have failed, by task id",
    projection: "fleet",
    parameters: ITEM_PAGE,
    answer: t.record(t.string, OutputTail),
    async ask(context, { id, at, ...query }) {
      const { fleet, found, reading } = await openOutput(context, id, at);
      const tails: Record<string, OutputTail> = {};
      for (const { task: item = "", status } of itemsOfSweep(fleet, found, query)) {
        const task = ["Running", "Failed", "Blocked"].includes(status) ? taskIn(fleet, item) : undefined;
        if (task) tails[item] = await outputTail(context, { id: item, task }, { ...reading, size: "glimpse" });
      }
      return tails;
    },
  }),
};
