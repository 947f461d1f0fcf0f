import { type Moment, printable, TenureError } from "@tenure/contracts";
import { resolveTask, type TaskFilter, type TaskRow } from "@tenure/projections";
import { fleetAt, listedRows, type ReadContext } from "@tenure/queries";
import { TASK_STATUSES, type TaskStatus } from "@tenure/workflow";

export interface SelectionFlags {
  readonly user?: string[];
  readonly state?: string[];
}

/** Slurm's words are taken too. */
const STATES = new Map<string, readonly TaskStatus[]>([
  ...TASK_STATUSES.map((status) => [status.toLowerCase(), [status]] as const),
  ["pending", ["Submitted", "Waiting", "Blocked"]],
  ["completed", ["Done"]],
]);

function statusesNamed(state: string): readonly TaskStatus[] {
  const statuses = STATES.get(state.toLowerCase());
  if (statuses) return statuses;
  throw new TenureError(
    "input",
    `There is no state "${printable(state)}". There are: ${[...STATES.keys()].join(", ")}.`,
  );
}

export const filterOf = ({ user, state }: SelectionFlags): TaskFilter => ({
  users: user,
  statuses: state?.flatMap(statusesNamed),
});

/** The tasks that are named, less those that the flags rule out. The latest submitted comes first. */
export async function namedTasks(
  context: ReadContext,
  typed: readonly string[],
  flags: SelectionFlags,
  at?: Moment,
): Promise<TaskRow[]> {
  const { users, statuses } = filterOf(flags);
  const fleet = await fleetAt(context, at);
  const found = typed.map((each) => resolveTask(fleet, context.log.key, each));
  const named = [...new Map(found.map((each) => [each.id, each])).values()]
    .filter(({ task }) => !task.deleted)
    .sort((a, b) => b.task.position - a.task.position);
  return listedRows(context, fleet, named, at).filter(
    ({ user, status }) => (users?.includes(user) ?? true) && (statuses?.includes(status) ?? true),
  );
}
