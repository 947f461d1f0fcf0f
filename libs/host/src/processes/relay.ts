import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Guard } from "../machine.ts";
import { ignoresHangUp } from "./launch.ts";
import { helperEnv } from "./marks.ts";
import { SIGNAL_MONITOR_SCRIPT } from "./scripts.ts";

const RELAYED = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"] as const;

interface Relay {
  pass(signal: NodeJS.Signals): void;
  close(): void;
}

/**
 * A job in this process's group already gets every signal that was sent to the group, such as Ctrl-C. Node does not
 * say how a signal was addressed, so a shell in the same group is asked whether it received it too.
 */
function monitoredRelay(guard: Guard): Relay {
  const names = RELAYED.map((signal) => signal.slice("SIG".length));
  const monitor = spawn("/bin/sh", ["-c", SIGNAL_MONITOR_SCRIPT, "tenure-witness", ...names], {
    env: helperEnv(),
    stdio: ["pipe", "pipe", "ignore"],
  });
  const questions: NodeJS.Signals[] = [];
  const groupSignals: string[] = [];
  let present = true;
  const answer = (signal: NodeJS.Signals | undefined): void => {
    if (signal === undefined) return;
    if (groupSignals.includes(signal)) groupSignals.splice(groupSignals.indexOf(signal), 1);
    else guard.signal(signal);
  };
  const leave = (_code: unknown, cause?: string | null): void => {
    present = false;
    if (cause) groupSignals.push(cause);
    questions.splice(0).forEach(answer);
  };
  monitor.once("error", leave).once("close", leave).unref();
  for (const pipe of [monitor.stdin, monitor.stdout]) (pipe as Socket).on("error", () => {}).unref();
  createInterface(monitor.stdout).on("line", (line) => (line ? groupSignals.push(line) : answer(questions.shift())));
  return {
    pass: (signal) => {
      if (!present) return answer(signal);
      questions.push(signal);
      monitor.stdin.write("\n");
    },
    close: () => monitor.stdin.end(),
  };
}

/**
 * Until the returned function is called, this process survives the signals that usually end a command, and the
 * job receives each of them once. `onSignal` is told of each, however it reached the job.
 */
export function relaySignals(guard: Guard, onSignal?: (signal: NodeJS.Signals) => void): () => void {
  const sharesGroup = guard.occupant.kind === "guard" && guard.occupant.group === undefined;
  // The caller opens the guard first, since starting a monitor takes some milliseconds.
  const relay = Promise.resolve().then(
    (): Relay => (sharesGroup ? monitoredRelay(guard) : { pass: (signal) => guard.signal(signal), close() {} }),
  );
  const listener = (signal: NodeJS.Signals): void => {
    if (signal === "SIGHUP" && ignoresHangUp()) return;
    void relay.then(({ pass }) => pass(signal));
    onSignal?.(signal);
  };
  for (const signal of RELAYED) process.on(signal, listener);
  return () => {
    for (const signal of RELAYED) process.off(signal, listener);
    void relay.then(({ close }) => close());
  };
}
