import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { resolve } from "node:path";
import { type ProcessRef, type Shell, TenureError } from "@tenure/contracts";
import { JobCgroup } from "../cgroups/job-cgroup.ts";
import type { DeviceNode } from "../gpus/device-nodes.ts";
import type { Guard, JobExit, JobSpec } from "../machine.ts";
import { bytesOf, commandBytes, environmentBytes, isLossy, variableBytes } from "./bytes.ts";
import { evictFrom } from "./evict.ts";
import { ignoresHangUp, launch } from "./launch.ts";
import { helperEnv, markerOf, newOccupantId } from "./marks.ts";
import type { GuardOccupant } from "./members.ts";
import { hasTerminal, type JobStreams, openStreams } from "./output.ts";
import { enteringScript, guardScript, launchScript, reenteringScript, type Spares, variableOf } from "./scripts.ts";
import { shellAs } from "./shell.ts";
import { type ProcessTable, sendSignal } from "./table.ts";
import type { Watchdogs } from "./watchdog.ts";

/** Far less than it takes for a pid to come round again. */
const GROUP_TRUST_MS = 1000;

export interface OwnGuard extends Guard {
  /** Whether the job's group number is certain not to have been reused. */
  ownsGroup(): boolean;
  /** Where to look for the job's processes. */
  table(): ProcessTable;
  /** Lets the watchdog go, once the job's processes are gone. */
  dismiss(): void;
}

const ignore = (): void => {};

function sparesBeside({ stdio }: JobStreams): Spares {
  const unusedAfter = (fd: number): number => (stdio[fd + 1] === undefined ? fd + 1 : unusedAfter(fd + 1));
  const gate = unusedAfter(2);
  return { gate, stdin: unusedAfter(gate) };
}

interface Spawning {
  readonly id: string;
  readonly script: string;
  readonly streams: JobStreams;
  readonly spares: Spares;
  readonly detached: boolean;
}

/** Node's own `uid` option would leave the job without the account's groups. */
const switchingTo = (account: JobSpec["account"]): string[] =>
  account ? ["setpriv", `--reuid=${account.uid}`, `--regid=${account.gid}`, "--init-groups", "--inh-caps=-all"] : [];

async function spawnGuard(spec: JobSpec, { id, script, streams, spares, detached }: Spawning): Promise<ChildProcess> {
  const folder = spec.account ? "/" : spec.cwd;
  try {
    // The name of this process's own folder may not be UTF-8, and so is not used.
    const cwd = isLossy(folder) && folder === process.cwd() ? undefined : folder;
    if (cwd !== undefined && !existsSync(cwd))
      throw new TenureError("input", `The job's folder ${cwd} does not exist.`);
    const env = { ...helperEnv(), PWD: process.env.PWD, ...markerOf(id) };
    const stdio = Array.from({ length: Math.max(streams.stdio.length, spares.gate + 1) }, (_, fd) =>
      fd === spares.gate ? "pipe" : (streams.stdio[fd] ?? "ignore"),
    );
    // POSIX shells need only reach descriptors up to 9.
    const shell = spares.stdin <= 9 ? "/bin/sh" : "bash";
    const options = shell === "bash" ? ["--norc"] : [];
    const [program = shell, ...args] = [...switchingTo(spec.account), shell, ...options, "-c", script];
    const child = spawn(program, args, { cwd, env, detached, stdio });
    await once(child, "spawn");
    return child;
  } finally {
    streams.close();
  }
}

function scriptToEnter(folder: string, shell: Shell | undefined): string {
  if (shell) return enteringScript(bytesOf(folder), shell.umask);
  return isLossy(folder) ? "" : reenteringScript(bytesOf(folder));
}

async function exitOf(child: ChildProcess, streams: JobStreams): Promise<JobExit> {
  const [code, signal] = await once(child, "exit");
  await streams.flush?.();
  return signal ? { kind: "signalled", signal } : { kind: "exited", code };
}

function descendsFrom(table: ProcessTable, ancestor: number, pid: number | undefined): boolean {
  return pid === ancestor || (!!pid && descendsFrom(table, ancestor, table.entryOf(pid)?.parent));
}

/** Without `gpuNodes`, the job gets no cgroup. */
export async function startGuard(
  table: ProcessTable,
  self: ProcessRef,
  watchdogs: Watchdogs,
  spec: JobSpec,
  gpuNodes: (() => readonly DeviceNode[]) | undefined,
): Promise<OwnGuard> {
  const id = newOccupantId((table.detailsOf(self.pid)?.stamps.length ?? 0) > 0);
  // On a terminal the job stays in the caller's group, which is what the shell's job control acts on.
  // Under nohup it leaves, so that a hang-up misses even a job that sets its own handler.
  const ownGroup = spec.output !== "inherit" || !hasTerminal() || ignoresHangUp();
  const { graceMs } = spec;
  const streams = await openStreams(spec);
  const spares = sparesBeside(streams);
  const script = guardScript(id, table.kind === "proc", spares);
  const child = await spawnGuard(spec, { id, script, streams, spares, detached: ownGroup });
  const pid = child.pid as number;
  const job = ownGroup ? -pid : pid;
  const exit = exitOf(child, streams);
  const gate = (child.stdio[spares.gate] as Socket).on("error", ignore);
  const ready = new Promise((done) => gate.once("data", done).once("close", done));
  const started = table.entryOf(pid)?.started ?? self.started;
  let exitedAt = Number.POSITIVE_INFINITY;
  child.once("exit", () => {
    exitedAt = performance.now();
  });

  const watchdog = await watchdogs.watch(id, job, graceMs).catch((thrown: unknown) => {
    gate.destroy();
    throw thrown;
  });
  child.once("exit", () => watchdog.tell("exited"));
  await ready;
  const cgroup =
    gpuNodes &&
    (await JobCgroup.around({
      id,
      guard: pid,
      watchdog: watchdog.pid,
      isOwn: (other) => descendsFrom(table, self.pid, other),
      onFolder: watchdog.tell,
    }));
  const stamped = table.detailsOf(pid)?.stamps.includes(id) === true;
  const occupant: GuardOccupant = {
    kind: "guard",
    id,
    process: { ...self, pid, started },
    stamped,
    ...(cgroup && { cgroup: cgroup.folder }),
    ...(ownGroup && { group: pid }),
    ...(graceMs !== undefined && { graceMs }),
  };
  let jobTable = table;
  let ranOutOfMemory = false;
  child.once("exit", (code) => {
    ranOutOfMemory = code !== 0 && (cgroup?.ranOutOfMemory() ?? false);
  });
  // Without its watchdog the job could outlive this process unnoticed.
  void watchdog.died.then(async () => {
    if (graceMs !== undefined && exitedAt === Number.POSITIVE_INFINITY) await evictFrom(table, occupant, true, graceMs);
    child.kill("SIGKILL");
  });

  const shell = spec.account ? shellAs(spec.account, spec.shell) : spec.shell;
  const entering = scriptToEnter(resolve(spec.cwd), shell);
  const inherited = (shell?.variables ?? environmentBytes()).map(variableOf);

  return {
    occupant,
    open: (command, env) => {
      // The shell has already set PWD to the job's folder.
      const changes = { PWD: undefined, ...env, ...markerOf(id) };
      const kept = inherited.filter(({ name }) => !Object.hasOwn(changes, name));
      const variables = [...kept, ...variableBytes(changes).map(variableOf)];
      const script = entering + launchScript(commandBytes(command), variables, launch(), spares);
      const send = (): void => void gate.end(script, "latin1");
      if (table.narrowedTo) jobTable = table.narrowedTo(pid, send);
      else send();
    },
    exit: exit.then((ended) => (ranOutOfMemory ? { ...ended, outOfMemory: true } : ended)),
    ...(cgroup && {
      confine: ({ deniedCards, ...share }) =>
        cgroup.restrict(
          share,
          deniedCards.length > 0 ? gpuNodes().filter(({ card }) => deniedCards.includes(card)) : [],
        ),
    }),
    signal: (signal) => {
      // A user signal is a message to one program, and would kill its unsuspecting children.
      if (exitedAt === Number.POSITIVE_INFINITY) sendSignal(signal.startsWith("SIGUSR") ? pid : job, signal);
    },
    ownsGroup: () => performance.now() - exitedAt < GROUP_TRUST_MS,
    table: () => jobTable,
    dismiss: () => {
      cgroup?.remove();
      // One that is in the job's scope would keep that alive.
      watchdog.dismiss(!cgroup?.isInScope);
    },
  };
}
