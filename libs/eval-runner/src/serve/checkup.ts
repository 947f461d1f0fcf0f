import type { Target } from "@tenure/evals/calls";
import * as E from "fp-ts/lib/Either.js";

/** Finds out whether a server that was ready still is. Those who ask at the same time share one check. */
export class Checkup {
  private running: Promise<void> | undefined;

  /** `check` resolves once the server has proved ready, or has been given up. */
  constructor(private readonly check: () => Promise<void>) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  run(): Promise<void> {
    this.running ??= this.check().finally(() => {
      this.running = undefined;
    });
    return this.running;
  }

  /** A failed call is held back until the check ends, so that no case is blamed for the server's end. */
  watch(target: Target): Pick<Target, "call"> {
    return {
      call: (call, signal) => async () => {
        const result = await target.call(call, signal)();
        if (E.isLeft(result) && result.left.kind === "infrastructure" && !signal.aborted) await this.run();
        return result;
      },
    };
  }
}
