import type { Context } from "@tenure/commands";
import { CONTENT_LEVEL } from "@tenure/contracts";
import { isWholeEvent, type RunCommand, runAggregate, splitIntoParts } from "@tenure/evals/runs";
import { accepted, eventBytes, MAX_APPEND_BYTES, type View } from "@tenure/log";
import { runProjection } from "@tenure/projections";
import { RunReader } from "@tenure/queries";
import * as E from "fp-ts/lib/Either.js";

export interface OutageHandling {
  /** Until it aborts, an outage of the store is waited out. */
  readonly signal: AbortSignal;
  onOutage(cause: string): void;
}

/** The stream of one run, for the process that runs it. */
export class RunStream extends RunReader {
  private constructor(
    private readonly context: Context,
    id: string,
    view: View,
  ) {
    super(id, view);
  }

  static async open(context: Context, id: string): Promise<RunStream> {
    return new RunStream(context, id, await context.log.view(runProjection(id)));
  }

  /** Goes on from where a reader is. */
  static continuing(context: Context, { id, view }: RunReader): RunStream {
    return new RunStream(context, id, view);
  }

  /** Resolves once the fold has taken the events. One whose fate is unknown is sent again, and never written twice. */
  async decide(command: RunCommand, { signal, onOutage }: OutageHandling, onStored?: () => void): Promise<void> {
    const options = { outlast: "outages", signal, onOutage, onStored } as const;
    accepted(await this.context.log.transact(this.view, runAggregate, this.id, command, options));
  }

  /** Appends a command's events one at a time, whatever their size. */
  async decideLarge(command: RunCommand, outages: OutageHandling): Promise<void> {
    const decision = command(this.run);
    if (E.isLeft(decision)) return this.decide(command, outages);
    for (const event of decision.right) {
      const isTooLarge = this.context.log.level < CONTENT_LEVEL && eventBytes(event) > MAX_APPEND_BYTES;
      const pieces = isTooLarge && isWholeEvent(event) ? splitIntoParts(event) : [event];
      for (const piece of pieces) await this.decide(() => E.right([piece]), outages);
    }
  }
}
