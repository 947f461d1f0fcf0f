import {
  type Host,
  type HostEvent,
  hostAggregate,
  type Island,
  type IslandCommand,
  islandAggregate,
  type JobCommand,
  jobAggregate,
  type RemoteJob,
} from "@tenure/claims";
import type { Decision, KeptResults } from "@tenure/contracts";
import type { LogWriter, TransactOptions, TransactResult } from "@tenure/log";
import { beginsTask, whyOverLimits } from "@tenure/policy";
import { rulesOf } from "@tenure/projections";
import type { ReadContext } from "@tenure/queries";
import { withMasks } from "@tenure/queries";
import { type Task, type TaskCommand, taskAggregate } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { openTask, sealJobEvent, sealTaskEvent } from "./sealed-work.ts";

/** Every effect that a driver can have. A simulator supplies its own. */
export interface Context extends ReadContext {
  readonly log: LogWriter;
  /** Without it, a result that the store does not take is lost with the process. */
  readonly kept?: KeptResults | undefined;
  newId(): string;
  /** Called once this process has submitted, retried or rewound a task of its user's, after the position `since`. */
  onTaskBegun?(task: string, since: number): Promise<void>;
}

const withEach =
  <State, Event>(
    command: (state: State) => Decision<Event>,
    change: (event: Event, state: State, events: readonly Event[]) => Event,
  ) =>
  (state: State): Decision<Event> =>
    E.map((events: readonly Event[]) => events.map((event) => change(event, state, events)))(command(state));

// Every command passes through one of these, which keep secrets out of its events.

export function changeHost(
  context: Context,
  command: (host: Host) => Decision<HostEvent>,
): Promise<TransactResult<Host>> {
  const { log, state, machine } = context;
  return log.transact(
    state,
    hostAggregate,
    machine.self.host,
    withEach(command, (event) => withMasks(context, event)),
  );
}

export function changeIsland(
  context: Context,
  id: string,
  command: IslandCommand,
  options?: TransactOptions,
): Promise<TransactResult<Island>> {
  const decide = withEach(command, (event) => withMasks(context, event));
  return context.log.transact(context.state, islandAggregate, id, decide, options);
}

/** Gets ready for a command that is to follow once the island's claims have ended. */
export function prepareIsland(context: Context, id: string, command: IslandCommand): Promise<void> {
  const free = { ...(context.state.peek(islandAggregate, id) ?? islandAggregate.initial), claims: [] };
  return context.log.prepare(
    islandAggregate,
    id,
    free,
    withEach(command, (event) => withMasks(context, event)),
  );
}

const checkingLimits =
  ({ state, log }: Context, command: TaskCommand): TaskCommand =>
  (task) =>
    E.flatMap(command(task), (events) => {
      const [refusal] = events.flatMap((event) => {
        if (event.type !== "TaskSubmitted" && event.type !== "TaskUpdated") return [];
        return whyOverLimits(rulesOf(state, log.trust), task?.submitter.key ?? log.key, event) ?? [];
      });
      return refusal ? E.left(refusal) : E.right(events);
    });

/** The task that results has its real commands, if they are sealed for this key. */
export async function changeTask(
  context: Context,
  id: string,
  command: TaskCommand,
  options?: TransactOptions,
): Promise<TransactResult<Task | undefined>> {
  let since: number | undefined;
  const decide = withEach(checkingLimits(context, command), (event, task, events) => {
    if (beginsTask(event, task, context.log.key)) since = context.state.position;
    return sealTaskEvent(context, id, event, task, events);
  });
  const outcome = await context.log.transact(context.state, taskAggregate, id, decide, options);
  if (since !== undefined && outcome.kind === "accepted") await context.onTaskBegun?.(id, since);
  const opened = outcome.kind === "accepted" && outcome.state && openTask(context, id, outcome.state);
  return opened ? { ...outcome, state: opened } : outcome;
}

export function changeJob(
  context: Context,
  id: string,
  command: JobCommand,
  options?: TransactOptions,
): Promise<TransactResult<RemoteJob | undefined>> {
  const decide = withEach(command, (event) => sealJobEvent(context, id, event));
  return context.log.transact(context.state, jobAggregate, id, decide, options);
}
