import { execFile } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { HostShare } from "@tenure/contracts";
import type { DeviceNode } from "../gpus/device-nodes.ts";
import type { Enforced } from "../machine.ts";
import { cgroupName, removeIfEmpty, set, sweep } from "./folder.ts";
import { type Cgroups, cgroupsOf, textIn } from "./hierarchies.ts";
import { denyInScope, mayUseSystemd, newScope } from "./systemd.ts";

const CPU_PERIOD_US = 100_000;

/** v2 limits the children of a cgroup only if it has no process of its own, so Tenure's move to this child. */
const SUPERVISOR = "tenure-supervisor";

interface Enclosure {
  readonly id: string;
  readonly guard: number;
  readonly watchdog: number;
  /** Whether a process is this one, or descends from it. */
  isOwn(pid: number): boolean;
  /** Called before each cgroup is made. */
  onFolder(folder: string): void;
}

/** Where this process makes its jobs' cgroups. */
export function ownCgroups(): Cgroups {
  const own = cgroupsOf(process.pid);
  return own.unified && basename(own.unified) === SUPERVISOR ? { ...own, unified: dirname(own.unified) } : own;
}

/** Whether a process in this cgroup is refused every one of the nodes. */
function isRefused(folder: string, nodes: readonly DeviceNode[]): Promise<boolean> {
  const script = 'echo $$ >"$0/cgroup.procs" || exit; for node; do if (: <"$node"); then exit 1; fi; done';
  return new Promise((resolve) =>
    execFile("/bin/sh", ["-c", script, folder, ...nodes.map(({ path }) => path)], (error) => resolve(!error)),
  );
}

/** The cgroup that holds a job's processes and, in v1, those that limit it. The guard must not have forked yet. */
export class JobCgroup {
  private readonly folders = new Set<string>();

  private constructor(
    private readonly job: Enclosure,
    private readonly parents: Cgroups,
    readonly isInScope: boolean,
  ) {}

  /** Undefined where the host allows none. */
  static async around(job: Enclosure): Promise<JobCgroup | undefined> {
    const own = ownCgroups();
    sweep(own);
    // The watchdog keeps the scope, and so the count of kills for lack of memory, until the job is done with.
    const scope = mayUseSystemd(own) ? await newScope(job.id, [job.guard, job.watchdog]) : undefined;
    const cgroup = new JobCgroup(job, { ...own, unified: scope ?? own.unified }, scope !== undefined);
    return ((await cgroup.enter("unified")) ?? (await cgroup.enter("freezer"))) ? cgroup : undefined;
  }

  get folder(): string {
    return [...this.folders][0] as string;
  }

  async restrict({ cpus, memoryMiB }: HostShare, denied: readonly DeviceNode[]): Promise<Enforced> {
    return {
      cpus: cpus !== undefined && (await this.limitCpus(cpus)),
      memory: memoryMiB !== undefined && (await this.limitMemory(Math.ceil(memoryMiB * 2 ** 20))),
      gpus: denied.length > 0 && (await this.deny(denied)),
    };
  }

  ranOutOfMemory(): boolean {
    return [...this.folders].some((folder) =>
      /^oom_kill [1-9]/m.test(textIn(folder, "memory.events") + textIn(folder, "memory.oom_control")),
    );
  }

  remove(): void {
    this.folders.forEach(removeIfEmpty);
  }

  private async enter(hierarchy: keyof Cgroups): Promise<string | undefined> {
    const parent = this.parents[hierarchy];
    if (parent === undefined) return undefined;
    const folder = join(parent, cgroupName(this.job.id));
    if (this.folders.has(folder)) return folder;
    this.job.onFolder(folder);
    await mkdir(folder).catch(() => {});
    if (await set(folder, "cgroup.procs", this.job.guard)) this.folders.add(folder);
    else removeIfEmpty(folder);
    return this.folders.has(folder) ? folder : undefined;
  }

  /** Turns a v2 controller on for the job. It moves no process but Tenure's own. */
  private async enable(controller: string): Promise<boolean> {
    const parent = dirname(this.folder);
    const turnOn = (): Promise<boolean> => set(parent, "cgroup.subtree_control", `+${controller}`);
    if (!textIn(parent, "cgroup.controllers").split(/\s/).includes(controller)) return false;
    const residents = textIn(parent, "cgroup.procs").match(/\d+/g)?.map(Number) ?? [];
    if (residents.length > 0 && residents.every(this.job.isOwn)) {
      await mkdir(join(parent, SUPERVISOR)).catch(() => {});
      for (const pid of residents) await set(join(parent, SUPERVISOR), "cgroup.procs", pid);
    }
    // Beside other processes, the kernel would take `cpu` and make the job's cgroup unusable.
    const isRoot = textIn(parent, "cgroup.type") === "";
    return (isRoot || textIn(parent, "cgroup.procs") === "") && turnOn();
  }

  private async limitCpus(cpus: number): Promise<boolean> {
    const quota = Math.ceil(cpus * CPU_PERIOD_US);
    const v1 = await this.enter("cpu");
    if (v1) return set(v1, "cpu.cfs_quota_us", quota);
    return (await this.enable("cpu")) && set(this.folder, "cpu.max", `${quota} ${CPU_PERIOD_US}`);
  }

  /** The limit on swap exists only if the kernel counts swap. */
  private async limitMemory(bytes: number): Promise<boolean> {
    const v1 = await this.enter("memory");
    const isSet = v1
      ? await set(v1, "memory.limit_in_bytes", bytes)
      : (await this.enable("memory")) && (await set(this.folder, "memory.max", bytes));
    if (isSet) await (v1 ? set(v1, "memory.memsw.limit_in_bytes", bytes) : set(this.folder, "memory.swap.max", 0));
    return isSet;
  }

  private async deny(nodes: readonly DeviceNode[]): Promise<boolean> {
    const v1 = await this.enter("devices");
    if (v1) for (const { major, minor } of nodes) await set(v1, "devices.deny", `c ${major}:${minor} rwm`);
    else if (!this.isInScope || process.getuid?.() !== 0 || !(await denyInScope(this.job.id, nodes))) return false;
    return isRefused(v1 ?? this.folder, nodes);
  }
}
