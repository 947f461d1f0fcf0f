import { streamName, TenureError } from "@tenure/contracts";
import {
  type CaseRecord,
  isWholeEvent,
  joinParts,
  type Run,
  type RunEvent,
  runAggregate,
  runEvents,
  splitIntoParts,
} from "@tenure/evals/runs";
import {
  accepted,
  eventBytes,
  MAX_APPEND_BYTES,
  type Moment,
  orThrow,
  type Projection,
  parseEnvelope,
  StoreError,
  streamProjection,
  type View,
} from "@tenure/log";
import * as E from "fp-ts/lib/Either.js";
import { aborted, type Context, scoped } from "../core/index.ts";

const SNAPSHOT_EVERY_RECORDS = 8192;

export const runProjection = (id: string): Projection => streamProjection(runAggregate, id, SNAPSHOT_EVERY_RECORDS);

/** Cases are asked for in the plan's order and were recorded in nearly that order, so a few events go a long way. */
const EVENTS_KEPT = 16;

export interface Patience {
  /** Until it aborts, an outage of the store is waited out. */
  readonly signal: AbortSignal;
  onOutage(cause: string): void;
}

/** The stream of one run. */
export class RunStream {
  private readonly kept = new Map<number, Promise<readonly CaseRecord[]>>();

  private constructor(
    private readonly context: Context,
    readonly id: string,
    readonly view: View,
  ) {}

  static async open(context: Context, id: string, at?: Moment): Promise<RunStream> {
    return new RunStream(context, id, await context.log.view(runProjection(id), at));
  }

  /** As last read or written. */
  get run(): Run {
    return this.view.peek(runAggregate, this.id) ?? runAggregate.initial;
  }

  /** Resolves once the fold has taken the events. One whose fate is unknown is sent again, and never written twice. */
  async append(events: readonly RunEvent[], { signal, onOutage }: Patience): Promise<void> {
    for (;;) {
      try {
        const outcome = await this.context.log.transact(this.view, runAggregate, this.id, () => E.right(events), {
          signal,
        });
        if (outcome.kind !== "unknown" || signal.aborted) return void accepted(outcome);
        onOutage(outcome.cause);
        const landed = await scoped(signal, (stop) => Promise.race([outcome.landed, aborted(stop)]));
        if (landed === undefined) accepted(outcome);
        if (landed) return;
      } catch (error) {
        if (!(error instanceof StoreError) || error.failure.kind !== "unavailable" || signal.aborted) throw error;
        onOutage(error.message);
      }
    }
  }

  /** Appends one event of any size. */
  async appendLarge(event: RunEvent, patience: Patience): Promise<void> {
    const pieces = eventBytes(event) > MAX_APPEND_BYTES && isWholeEvent(event) ? splitIntoParts(event) : [event];
    for (const piece of pieces) await this.append([piece], patience);
  }

  /** The record of a case, given a revision from the ledger, which names only events that the fold has accepted. */
  async recordAt(revision: number, number: number): Promise<CaseRecord | undefined> {
    const records = this.kept.get(revision) ?? this.recordsAt(revision);
    this.kept.delete(revision);
    this.kept.set(revision, records);
    const [oldest = revision] = this.kept.keys();
    if (this.kept.size > EVENTS_KEPT) this.kept.delete(oldest);
    return (await records).find((record) => record.case === number);
  }

  private async recordsAt(revision: number): Promise<readonly CaseRecord[]> {
    let data = await this.dataAt(revision);
    if (runEvents.PartWritten.is(data)) {
      const texts: string[] = [];
      for (let at = revision - data.index; at <= revision; at++) {
        const part = await this.dataAt(at);
        if (runEvents.PartWritten.is(part)) texts.push(part.text);
      }
      data = joinParts(texts)?.data;
    }
    if (runEvents.CasesSettled.is(data)) return data.cases;
    throw new TenureError(
      "failed",
      `Revision ${revision} of run ${this.id} has changed. Check the log with \`tenure audit verify\`.`,
    );
  }

  private async dataAt(revision: number): Promise<unknown> {
    const query = { direction: "forwards", from: revision, limit: 1 } as const;
    const page = await orThrow(this.context.log.store.readStream(streamName(runAggregate, this.id), query));
    return parseEnvelope(page.records[0]?.text ?? "")?.data;
  }
}
