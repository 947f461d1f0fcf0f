import { chmodSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { localMachine } from "./local-machine.ts";

export const machine = localMachine("here");

/** A folder that any user can write, removed after the test. */
export function folder() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "tenure-host-")));
  chmodSync(path, 0o777);
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** A guard whose output is collected, evicted after the test. */
export async function start(on = machine) {
  const cwd = folder();
  const chunks: Uint8Array[] = [];
  const guard = await on.startGuard({ cwd, output: { onChunk: (chunk) => chunks.push(chunk) } });
  onTestFinished(async () => void (await on.evict(guard.occupant, 0)));
  return { guard, cwd, output: () => Buffer.concat(chunks).toString() };
}

export async function run(command: string[], env = {}) {
  const { guard, output } = await start();
  guard.open(command, env);
  return { exit: await guard.exit, output: output() };
}

/** The state letter, read apart from the code under test. A process that no longer exists is X. */
export function stateOf(pid: number) {
  try {
    return /\) (\w) /.exec(readFileSync(`/proc/${pid}/stat`, "utf8"))?.[1];
  } catch {
    return "X";
  }
}

export const isAlive = (pid: number) => !["Z", "X"].includes(stateOf(pid) ?? "");
