import { constants } from "node:os";
import { type ErrorKind, messageOf, TenureError } from "@tenure/contracts";
import { CommanderError } from "commander";
import { say } from "./output.ts";

export const EXIT = {
  ok: 0,
  failed: 1,
  input: 2,
  incomplete: 3,
  timeLimit: 124,
  ownFailure: 125,
} as const satisfies Record<ErrorKind, number> & Record<string, number>;

/** As a shell reports a death by that signal. */
export const exitCodeOfSignal = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

const isSystemError = (thrown: unknown): boolean => thrown instanceof Error && "syscall" in thrown;

/** Says what went wrong, and gives the exit code for it. */
export function reportFailure(thrown: unknown): number {
  if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? EXIT.ok : EXIT.input;
  if (thrown instanceof TenureError || isSystemError(thrown)) say(messageOf(thrown));
  else if (process.env.TENURE_DEBUG) console.error(thrown);
  else say(`${messageOf(thrown)}. This is a fault in Tenure: TENURE_DEBUG=1 shows where.`);
  return thrown instanceof TenureError ? EXIT[thrown.kind] : EXIT.failed;
}

/** Does not wait for the event loop to empty, because a user's own module may hold it open. */
export function exitAfterOutput(code: number): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit(code)));
}
