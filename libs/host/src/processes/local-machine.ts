import { existsSync } from "node:fs";
import { availableParallelism, cpus, hostname, totalmem, uptime } from "node:os";
import {
  HIGHEST_LEVEL,
  Id,
  messageOf,
  type Occupant,
  type ProcessRef,
  sameProcess,
  TenureError,
} from "@tenure/contracts";
import { accountNamed } from "../accounts.ts";
import { cgroupOf, removeIfEmpty } from "../cgroups/folder.ts";
import { lookForContainers } from "../containers.ts";
import { identifyFolder } from "../folders.ts";
import { type DeviceNode, deviceNodes } from "../gpus/device-nodes.ts";
import type { Machine, Presence, Sighting } from "../machine.ts";
import { isListenedOn } from "../ports.ts";
import { evictFrom, lookFor } from "./evict.ts";
import { type OwnGuard, startGuard } from "./guard.ts";
import { watchdogIdOf } from "./marks.ts";
import type { GuardOccupant } from "./members.ts";
import { procTable } from "./proc-table.ts";
import { psTable } from "./ps-table.ts";
import { occupantIdsOf, type ProcessTable, sendSignal } from "./table.ts";
import { userName } from "./users.ts";
import { Watchdogs } from "./watchdog.ts";

/** The host name as an id. The domain is left out, because a laptop's changes with its network. */
export function localHostId(name: string = hostname()): string {
  const [first = ""] = /^[\d.]+$/.test(name) ? [name] : name.toLowerCase().split(".");
  const id = first.replace(/[^\w.-]+/g, "-").slice(0, 64);
  return Id.is(id) ? id : `host-${id}`;
}

export const localTable = (): ProcessTable => (process.platform === "linux" ? procTable() : psTable());

const GONE: Sighting = { kind: "gone" };
const unseen = (why: string): Sighting => ({ kind: "unseen", why });

/** Settles what can be settled without reading the process table. */
function fromAfar(self: ProcessRef, other: ProcessRef): Sighting | undefined {
  if (other.host !== self.host) return unseen(`it runs on ${other.host}`);
  if (other.boot !== self.boot) return GONE;
  if (other.pidNamespace !== self.pidNamespace) return unseen("it runs in another pid namespace, such as a container");
  return undefined;
}

function presenceIn(table: ProcessTable, { pid, started, uid }: ProcessRef): Presence {
  try {
    const entry = table.entryOf(pid);
    if (entry === undefined) return table.hides(uid) && sendSignal(pid, 0) !== "absent" ? "unseen" : "gone";
    if (entry.started !== started || entry.state === "dead") return "gone";
    return entry.state === "stopped" ? "stopped" : "alive";
  } catch {
    return "unseen";
  }
}

function lookAtCaller(table: ProcessTable, caller: ProcessRef): Sighting {
  const presence = presenceIn(table, caller);
  if (presence === "gone") return GONE;
  if (presence === "unseen") return unseen(`process ${caller.pid} of ${caller.user} cannot be seen from here`);
  const name = table.entryOf(caller.pid)?.name ?? "";
  return { kind: "alive", survivors: [{ pid: caller.pid, user: caller.user, name }] };
}

function selfIn(table: ProcessTable, host: string): ProcessRef {
  const uid = process.getuid?.() ?? 0;
  const started = table.entryOf(process.pid)?.started ?? "";
  return {
    host,
    boot: table.boot,
    pidNamespace: table.pidNamespace,
    uid,
    user: userName(uid),
    reads: HIGHEST_LEVEL,
    pid: process.pid,
    started,
  };
}

/** Enough to cover the time from a job's end to its claim's. */
const MOST_REMEMBERED = 1000;

const untidy: (() => void)[] = [];

function tidyNow(): void {
  process.off("exit", tidyNow);
  for (const tidy of untidy.splice(0)) tidy();
}

/** Lets the release of a job's units go first. */
function tidyLater(tidy: () => void): void {
  if (untidy.push(tidy) > 1) return;
  process.on("exit", tidyNow);
  setTimeout(tidyNow);
}

interface MachineOptions {
  readonly table?: ProcessTable;
  /** Whether jobs get cgroups where the host allows it. */
  readonly confines?: boolean;
  readonly gpuNodes?: () => readonly DeviceNode[];
}

export function localMachine(hostId: string, options: MachineOptions = {}): Machine {
  const { table = localTable(), confines = table.kind === "proc", gpuNodes = deviceNodes } = options;
  const self = selfIn(table, hostId);
  const watchdogs = new Watchdogs(table, self);
  const guards = new Map<string, OwnGuard>();
  /** The jobs with a cgroup that this process has seen gone. */
  let emptied: readonly string[] = [];

  const tableFor = ({ id }: GuardOccupant): ProcessTable => guards.get(id)?.table() ?? table;

  async function sight(
    occupant: Occupant,
    search: (job: GuardOccupant, ownsGroup: boolean) => Sighting | Promise<Sighting>,
    graceMs?: number,
  ): Promise<Sighting> {
    const settled = fromAfar(self, occupant.process);
    if (settled !== undefined) return settled;
    if (occupant.kind === "caller") return lookAtCaller(table, occupant.process);
    if (!emptied.includes(occupant.id)) {
      if (table.hides(occupant.process.uid) && !cgroupOf(occupant))
        return unseen(`/proc hides the processes of ${occupant.process.user}`);
      const sighting = await search(occupant, guards.get(occupant.id)?.ownsGroup() ?? false);
      if (sighting.kind !== "gone") return sighting;
    }
    return lookForContainers(occupant, graceMs === undefined ? undefined : (occupant.graceMs ?? graceMs));
  }

  async function endProcesses(job: GuardOccupant, ownsGroup: boolean, graceMs: number): Promise<Sighting> {
    const sighting = await evictFrom(tableFor(job), job, ownsGroup, graceMs);
    if (sighting.kind !== "gone") return sighting;
    const guard = guards.get(job.id);
    guards.delete(job.id);
    if (job.cgroup) emptied = [...emptied.slice(-MOST_REMEMBERED), job.id];
    tidyLater(() => {
      const cgroup = cgroupOf(job);
      if (guard) guard.dismiss();
      else if (cgroup) removeIfEmpty(cgroup);
    });
    return sighting;
  }

  return {
    self,
    presenceOf(other) {
      if (sameProcess(other, self)) return "alive";
      const settled = fromAfar(self, other);
      if (settled === undefined) return presenceIn(table, other);
      return settled.kind;
    },
    uptimeMs: () => Math.round(uptime() * 1000),
    capacity: () => ({ cpus: cpus().length || availableParallelism(), memoryMiB: Math.floor(totalmem() / 2 ** 20) }),
    isListenedOn,
    hasFolder: (path) => existsSync(path),
    identifyFolder: (path) => identifyFolder(self, path),
    accountNamed,
    async startGuard(spec) {
      const guard = await startGuard(table, self, watchdogs, spec, confines ? gpuNodes : undefined).catch(
        (cause: unknown) => {
          if (cause instanceof TenureError) throw cause;
          throw new TenureError("failed", `Could not start a job in ${spec.cwd}: ${messageOf(cause)}`, { cause });
        },
      );
      guards.set(guard.occupant.id, guard);
      return guard;
    },
    occupantsOf: (pid) => occupantIdsOf(table.detailsOf(pid)),
    isEndingJobsOf: (dead) =>
      fromAfar(self, dead) === undefined &&
      table.since(dead.started).some(({ markers }) => markers?.includes(watchdogIdOf(dead))),
    look: (occupant) => sight(occupant, (job, ownsGroup) => lookFor(tableFor(job), job, ownsGroup)),
    evict: (occupant, graceMs) => sight(occupant, (job, ownsGroup) => endProcesses(job, ownsGroup, graceMs), graceMs),
  };
}
