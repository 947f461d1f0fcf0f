import type { Occupant } from "@tenure/contracts";
import { isNestedId } from "./marks.ts";
import type { ProcessDetails, ProcessEntry } from "./table.ts";

export type GuardOccupant = Extract<Occupant, { kind: "guard" }>;

/** What was proved a moment ago, and still holds. */
export interface Proof {
  readonly members: readonly ProcessEntry[];
  /** The process group with the occupant's number is the one that its guard founded. */
  readonly group: boolean;
}

export interface Census extends Proof {
  /** Provably the occupant's. Only these are ever signalled. */
  readonly members: readonly ProcessDetails[];
  /** Neither provably the occupant's nor provably strangers. */
  readonly doubtful: readonly ProcessDetails[];
}

type Identity = Pick<ProcessEntry, "pid" | "started">;

export const identityOf = ({ pid, started }: Identity): string => `${pid}/${started}`;

/** Each comes after its parent, unless it is a root. */
export function withDescendants(roots: readonly ProcessDetails[], all: readonly ProcessDetails[]): Set<ProcessDetails> {
  const children = new Map<number, ProcessDetails[]>();
  for (const each of all) {
    if (!children.get(each.parent)?.push(each)) children.set(each.parent, [each]);
  }
  const family = new Set(roots);
  for (const member of family) for (const child of children.get(member.pid) ?? []) family.add(child);
  return family;
}

/** Whether only its environment, which cannot be read, could tell if a process is the occupant's. */
function isOpaque(occupant: GuardOccupant, { markers, stamps, uid }: ProcessDetails): boolean {
  if (markers !== undefined || uid !== occupant.process.uid) return false;
  // A guard nested deeper overwrites a nested guard's stamp.
  return !occupant.stamped || (isNestedId(occupant.id) && stamps.some(isNestedId));
}

/** Sorts the live processes that are no older than an occupant's guard. Those in neither list are strangers. */
export function takeCensus(occupant: GuardOccupant, processes: readonly ProcessDetails[], earlier: Proof): Census {
  const known = new Set([occupant.process, ...earlier.members].map(identityOf));
  const isProven = (each: ProcessDetails): boolean =>
    known.has(identityOf(each)) || each.stamps.includes(occupant.id) || each.markers?.includes(occupant.id) === true;

  // A pid is not reused while a group bears its number, so a new owner of the pid means that the group ended.
  const groupEnded = processes.some((each) => each.pid === occupant.group && each.started !== occupant.process.started);
  const inGroup = new Set(groupEnded ? [] : processes.filter((each) => each.group === occupant.group));
  const group = inGroup.size > 0 && (earlier.group || [...inGroup].some(isProven));

  const roots = processes.filter((each) => isProven(each) || (group && inGroup.has(each)));
  const members = withDescendants(roots, processes);
  const doubtful = processes.filter((each) => !members.has(each) && (inGroup.has(each) || isOpaque(occupant, each)));
  return { members: [...members], doubtful, group };
}
