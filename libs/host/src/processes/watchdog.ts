import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import type { ProcessRef } from "@tenure/contracts";
import { helperEnv, markerOf, watchdogIdOf } from "./marks.ts";
import { watchdogScript } from "./scripts.ts";
import type { ProcessTable } from "./table.ts";

/** For a job that states no grace, once its wrapper has died. A waiter may want the units. */
const ORPHAN_GRACE_MS = 500;

/** Node is slow to start a process, so a watchdog stays this long in case another job follows. */
const IDLE_MS = 2000;

/** One shell, for as long as it watches one job. */
export interface Watchdog {
  readonly pid: number;
  /** Resolves if it dies before it is dismissed. */
  readonly died: Promise<void>;
  /** Passes on a cgroup's folder, or `exited`. */
  tell(news: string): void;
  dismiss(mayStay: boolean): void;
}

/** The watchdogs of one process. */
export class Watchdogs {
  private readonly idle = new Map<ChildProcess, NodeJS.Timeout>();

  constructor(
    private readonly table: ProcessTable,
    private readonly self: ProcessRef,
  ) {}

  /** `job` is the job's pid, or its group as a negative number. */
  async watch(id: string, job: number, graceMs = ORPHAN_GRACE_MS): Promise<Watchdog> {
    const [idle] = this.idle.keys();
    const shell = idle ? this.leaveIdle(idle) : await this.start();
    let onExit = (): void => {};
    let isDismissed = false;
    const tell = (news: string): void => void (isDismissed || shell.stdin?.write(`${news}\n`));
    tell(`watch ${id} ${job} ${graceMs / 1000}`);
    return {
      pid: shell.pid as number,
      died: new Promise((done) => {
        onExit = () => done();
        shell.once("exit", onExit);
      }),
      tell,
      dismiss: (mayStay) => {
        tell("dismissed");
        isDismissed = true;
        shell.off("exit", onExit);
        const retire = (): void => void this.leaveIdle(shell).stdin?.end();
        if (mayStay && shell.exitCode === null && !shell.signalCode)
          this.idle.set(shell, setTimeout(retire, IDLE_MS).unref());
        else retire();
      },
    };
  }

  private leaveIdle(shell: ChildProcess): ChildProcess {
    clearTimeout(this.idle.get(shell));
    this.idle.delete(shell);
    return shell;
  }

  /** It has a session of its own, so that nothing aimed at the caller's group or terminal reaches it. */
  private async start(): Promise<ChildProcess> {
    const shell = spawn("/bin/sh", ["-c", watchdogScript(this.table.kind), "tenure-watchdog"], {
      cwd: "/",
      env: { ...helperEnv(), ...markerOf(watchdogIdOf(this.self)) },
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    await once(shell, "spawn");
    (shell.stdin as Socket).on("error", () => {}).unref();
    shell.once("exit", () => this.leaveIdle(shell)).unref();
    return shell;
  }
}
