import { type Moment, streamProjection } from "@tenure/contracts";
import { childrenOf, resolveTask, stepsOf, type TaskDetail, taskHistoryOf } from "@tenure/projections";
import { taskAggregate } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt } from "../fleet/at.ts";
import { observedRow } from "./tasks.ts";

export async function taskDetail(context: ReadContext, typed: string, at?: Moment): Promise<TaskDetail> {
  const view = await fleetAt(context, at);
  const { id, task } = resolveTask(view, context.log.key, typed);
  const chain = context.log.replay(streamProjection(taskAggregate, id));
  const children = childrenOf(view, { id, task }).map((child) => [child.id, child.task] as const);
  return {
    ...observedRow(context, id, task, at),
    cwd: task.spec.cwd,
    after: task.spec.after ?? [],
    deleted: task.deleted,
    inDoubt: task.inDoubt,
    compensationsDue: task.pendingCompensations.map(({ step }) => task.spec.steps[step]?.name ?? ""),
    placements: task.placements,
    steps: stepsOf(task, new Map(children)),
    ...(await taskHistoryOf(chain.advance({ position: view.position }))),
    children: children.map(([child, state]) => observedRow(context, child, state, at)),
  };
}
