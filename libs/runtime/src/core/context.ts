import {
  type Dispatch,
  type DispatchCommand,
  dispatchAggregate,
  type Island,
  type IslandCommand,
  islandAggregate,
} from "@tenure/claims";
import type { Clock } from "@tenure/contracts";
import type { Machine } from "@tenure/host";
import type { Log, Outcome, TransactOptions, View } from "@tenure/log";
import { type Task, type TaskCommand, taskAggregate } from "@tenure/workflow";

/** Every effect that a driver can have. A simulator supplies its own. */
export interface Context {
  readonly log: Log;
  /** Hosts, islands and unfinished tasks, as last read. */
  readonly fleet: View;
  readonly clock: Clock;
  readonly machine: Machine;
  newId(): string;
}

export const changeIsland = (
  { log, fleet }: Context,
  id: string,
  command: IslandCommand,
  options?: TransactOptions,
): Promise<Outcome<Island>> => log.transact(fleet, islandAggregate, id, command, options);

export const changeTask = (
  { log, fleet }: Context,
  id: string,
  command: TaskCommand,
  options?: TransactOptions,
): Promise<Outcome<Task | undefined>> => log.transact(fleet, taskAggregate, id, command, options);

export const changeJob = (
  { log, fleet }: Context,
  id: string,
  command: DispatchCommand,
  options?: TransactOptions,
): Promise<Outcome<Dispatch | undefined>> => log.transact(fleet, dispatchAggregate, id, command, options);
