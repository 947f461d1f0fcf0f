import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type Survivor } from "@tenure/contracts";
import { cgroupOf, isPopulated, pidsIn, set } from "../cgroups/folder.ts";
import type { Sighting } from "../machine.ts";
import { type Census, type GuardOccupant, identityOf, type Proof, takeCensus, withDescendants } from "./members.ts";
import { isFirstToGiveNotice, withdrawNotice } from "./notice.ts";
import { type ProcessDetails, type ProcessTable, sendSignal } from "./table.ts";
import { userName } from "./users.ts";

/** A killed process can take seconds to give back a large model's memory. */
const KILL_TIMEOUT_MS = 10_000;
/** How long to watch processes that cannot be signalled, or told from strangers, in case they are just ending. */
const WATCH_TIMEOUT_MS = 250;
const LONGEST_PAUSE_MS = 40;
/** A job that has taken this long to stop is checked less often. */
const SLOW_STOP_MS = 5000;
const SLOW_PAUSE_MS = 200;

type Survey = Census & { readonly failure?: string };

/** What is in a job's cgroup is the job's. So is a traced process that has left it, as `systemd-run --scope` does. */
function surveyCgroup(table: ProcessTable, cgroup: string, traced: Census): Survey {
  if (!isPopulated(cgroup)) return { ...traced, doubtful: [] };
  const pids = new Set(pidsIn(cgroup));
  const inside = [...pids].flatMap((pid) => table.detailsOf(pid) ?? []);
  const members = [...inside, ...traced.members.filter(({ pid }) => !pids.has(pid))];
  const isHidden = inside.length === 0 && isPopulated(cgroup);
  return {
    members,
    doubtful: [],
    group: traced.group,
    ...(isHidden && { failure: `it lacks a process of ${cgroup}` }),
  };
}

function survey(table: ProcessTable, occupant: GuardOccupant, earlier: Proof): Survey {
  try {
    const cgroup = cgroupOf(occupant);
    const traced = takeCensus(occupant, table.since(occupant.process.started), earlier);
    return cgroup ? surveyCgroup(table, cgroup, traced) : traced;
  } catch (thrown) {
    return { members: [], doubtful: [], group: false, failure: messageOf(thrown) };
  }
}

const survivorOf = ({ pid, uid, name }: ProcessDetails): Survivor => ({ pid, user: userName(uid), name });

function sightingOf({ members, doubtful: [suspect], failure }: Survey): Sighting {
  if (failure !== undefined) return { kind: "unseen", why: `the process table could not be read: ${failure}` };
  if (members.length > 0) return { kind: "alive", survivors: members.map(survivorOf).sort((a, b) => a.pid - b.pid) };
  if (suspect === undefined) return { kind: "gone" };
  const { pid, name, user } = survivorOf(suspect);
  return { kind: "unseen", why: `process ${pid} (${name}) of ${user} may belong to the job, and cannot be checked` };
}

const isEmpty = ({ members, doubtful, failure }: Survey): boolean =>
  members.length === 0 && doubtful.length === 0 && failure === undefined;

export const lookFor = (table: ProcessTable, occupant: GuardOccupant, ownsGroup: boolean): Sighting =>
  sightingOf(survey(table, occupant, { members: [], group: ownsGroup }));

function signalMember(table: ProcessTable, member: ProcessDetails, signal: NodeJS.Signals): void {
  if (table.entryOf(member.pid)?.started !== member.started) return;
  sendSignal(member.pid, signal);
  // A stopped process acts on SIGTERM only once it runs again.
  if (member.state === "stopped") sendSignal(member.pid, "SIGCONT");
}

/** A script whose command is ended before the script itself would go on to its next one. */
function parentsFirst(members: readonly ProcessDetails[]): ProcessDetails[] {
  const pids = new Set(members.map(({ pid }) => pid));
  const roots = members.filter(({ parent }) => !pids.has(parent));
  return [...new Set([...withDescendants(roots, members), ...members])];
}

/** Asks each process once. What a process starts after it was asked is its clean-up, and is left to finish. */
function politeAsker(table: ProcessTable, occupant: GuardOccupant): (members: readonly ProcessDetails[]) => void {
  const asked = new Set<string>();
  let isFirst: boolean | undefined;
  return (members) => {
    if (members.length > 0) isFirst ??= isFirstToGiveNotice(occupant);
    if (!isFirst) return;
    const supervisors = new Set(asked.size === 0 ? [] : members.map(({ pid }) => pid));
    for (const member of members) {
      if (asked.has(identityOf(member)) || supervisors.has(member.parent)) continue;
      asked.add(identityOf(member));
      signalMember(table, member, "SIGTERM");
    }
  };
}

/** Whether this process is the job's user, or root, and the job has a cgroup. */
const mayKillAll = (occupant: GuardOccupant): boolean =>
  [0, occupant.process.uid].includes(process.getuid?.() ?? -1) && cgroupOf(occupant) !== undefined;

export async function evictFrom(
  table: ProcessTable,
  occupant: GuardOccupant,
  ownsGroup: boolean,
  defaultGraceMs: number,
): Promise<Sighting> {
  const ask = politeAsker(table, occupant);
  const startedAt = performance.now();
  const killAt = startedAt + (occupant.graceMs ?? defaultGraceMs);
  let lastTargetAt = performance.now();
  let firstKillAt = Number.POSITIVE_INFINITY;
  let found = survey(table, occupant, { members: [], group: ownsGroup });
  for (let pauseMs = 1; !isEmpty(found); pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    const now = performance.now();
    // A command run from inside the job is one of its members, and must live to report.
    const targets = parentsFirst(found.members).filter(
      ({ pid }) => pid !== process.pid && sendSignal(pid, 0) !== "refused",
    );
    const hasUnlisted = found.members.length === 0 && mayKillAll(occupant);
    if (targets.length > 0 || hasUnlisted) lastTargetAt = now;
    if (now - lastTargetAt > WATCH_TIMEOUT_MS || now - firstKillAt > KILL_TIMEOUT_MS) break;
    if (now < killAt) ask(targets);
    else {
      firstKillAt = Math.min(firstKillAt, now);
      for (const target of targets) signalMember(table, target, "SIGKILL");
    }
    // The kernel's own kill also catches processes that fork faster than they can be listed.
    const cgroup = now >= killAt && !found.members.some(({ pid }) => pid === process.pid) && cgroupOf(occupant);
    if (cgroup) await set(cgroup, "cgroup.kill", 1);
    await sleep(now - startedAt > SLOW_STOP_MS ? SLOW_PAUSE_MS : pauseMs);
    found = survey(table, occupant, found);
  }
  if (isEmpty(found)) withdrawNotice(occupant);
  return sightingOf(found);
}
