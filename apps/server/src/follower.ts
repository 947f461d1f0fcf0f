import { messageOf, type Position } from "@tenure/contracts";
import { OUTAGE_PAUSE_MS, orThrow } from "@tenure/log";
import type { FoldError, ReadContext } from "@tenure/queries";
import type { CatchUp } from "./catch-up.ts";

/** A busy log is taken in batches, so that saving snapshots stays a small part of the work. */
const REST_MS = 250;

/** Keeps one projection at the end of the log, whatever the store does. */
export class Follower {
  /** Where it last reached the end of the log. */
  position: Position = 0;
  hasCaughtUp = false;
  /** Why it cannot read the log, while it cannot. */
  trouble: string | undefined;
  private behindSince: number | undefined;

  constructor(
    private readonly context: ReadContext,
    readonly name: string,
    private readonly catchUp: CatchUp,
    private readonly say: (message: string) => void,
    private readonly own?: { readonly failure: FoldError | undefined },
  ) {}

  /** A user's fold has failed, here or in a request, so it follows the log no more. */
  get hasFailed(): boolean {
    return this.own?.failure !== undefined;
  }

  /** For how long the log may have held something that it has not folded. */
  get lagMs(): number {
    return this.behindSince === undefined ? 0 : this.context.clock.elapsed() - this.behindSince;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { clock, log } = this.context;
    this.behindSince = clock.elapsed();
    while (!signal.aborted && !this.hasFailed) {
      try {
        this.caughtUp(await this.catchUp());
        await orThrow(log.store.waitBeyond({ after: this.position }, signal));
      } catch (error) {
        if (!signal.aborted && !this.hasFailed) this.failed(error);
      }
      this.behindSince ??= clock.elapsed();
      await clock.sleep(this.trouble === undefined ? REST_MS : OUTAGE_PAUSE_MS, signal);
    }
    if (this.own?.failure && !signal.aborted) this.say(this.own.failure.message);
  }

  private caughtUp(position: Position): void {
    if (this.trouble !== undefined) this.say(`The projection "${this.name}" follows the log again.`);
    this.position = position;
    this.hasCaughtUp = true;
    this.trouble = undefined;
    this.behindSince = undefined;
  }

  private failed(error: unknown): void {
    const trouble = messageOf(error);
    if (this.trouble === undefined) this.say(`The projection "${this.name}" cannot follow the log. ${trouble}`);
    this.trouble = trouble;
  }
}
