import { TenureError } from "@tenure/contracts";
import { relaySignals } from "@tenure/host";
import { type CommandResult, runCommand } from "@tenure/runtime/steps";
import { EXIT, exitCodeOfSignal, reportFailure } from "../../shell/exit.ts";
import { type NeedsFlags, needsOf } from "../../shell/flags.ts";
import type { Handler } from "../../shell/handler.ts";
import { catchInterrupts } from "../../shell/interrupts.ts";
import { say } from "../../shell/output.ts";
import { withRuntime } from "../../shell/session.ts";

export interface RunFlags extends NeedsFlags {
  readonly timeLimit?: number;
  readonly grace?: number;
  readonly quiet?: boolean;
}

function exitCodeOf({ end, exit }: CommandResult): number {
  if (exit && (end.kind === "done" || end.kind === "failed")) {
    if (exit.kind === "exited") return exit.code;
    if (exit.reason === undefined) return exitCodeOfSignal(exit.signal);
  }
  if (end.kind === "done") return EXIT.ok;
  say(
    end.kind === "no-capacity"
      ? `gave up waiting: ${end.reason}`
      : `${exit ? "ended the job" : "did not start"}: ${end.reason}`,
  );
  if (end.kind === "no-capacity") return EXIT.incomplete;
  return end.kind === "timed-out" ? EXIT.timeLimit : EXIT.ownFailure;
}

export const run: Handler<RunFlags> = async (command, flags) => {
  // Once the job runs here, signals are its own to answer, as if Tenure were not there.
  const relays: (() => void)[] = [];
  const interrupts = catchInterrupts(() => relays.length > 0);
  try {
    const result = await withRuntime(flags, (runtime) =>
      runCommand(
        runtime,
        {
          command,
          cwd: process.cwd(),
          output: "inherit",
          needs: needsOf(flags),
          priority: flags.priority,
          timeLimitMs: flags.timeLimit,
          graceMs: flags.grace,
          onStart: (guard) => relays.push(relaySignals(guard)),
          onRemoteStart: ({ host, signal }) => {
            if (!flags.quiet) say(`running on ${host}`);
            for (const name of ["SIGUSR1", "SIGUSR2"] as const) process.on(name, () => signal(name));
          },
          onRemoteOutput: (chunk) => process.stdout.write(chunk),
        },
        {
          signal: interrupts.signal,
          waitMs: flags.wait,
          onWaiting: flags.quiet ? undefined : (reason) => say(`waiting: ${reason}`),
          onProblem: say,
        },
      ),
    );
    return interrupts.exitCode() ?? exitCodeOf(result);
  } catch (thrown) {
    const code = reportFailure(thrown);
    return thrown instanceof TenureError && thrown.kind === "input" ? code : EXIT.ownFailure;
  } finally {
    for (const stop of relays) stop();
  }
};
