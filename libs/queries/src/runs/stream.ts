import type { Moment } from "@tenure/contracts";
import { type CaseRecord, joinParts, type Run, type RunEvent, runAggregate } from "@tenure/evals/runs";
import type { View } from "@tenure/log";
import { type RunResults, runProjection } from "@tenure/projections";
import type { ReadContext } from "../context.ts";

/** Cases are asked for in the plan's order and were recorded in nearly that order, so a few events go a long way. */
const EVENTS_KEPT = 16;

/** The stream of one run, for queries. */
export class RunReader {
  private readonly kept = new Map<number, Promise<readonly CaseRecord[]>>();

  constructor(
    readonly id: string,
    readonly view: View,
  ) {}

  /** It leaves a snapshot for the next query. */
  static async read(context: ReadContext, id: string, at?: Moment): Promise<RunReader> {
    if (context.runViews) return new RunReader(id, await context.runViews.viewOf(context, id, at));
    const view = await context.log.view(runProjection(id), at);
    view.save();
    return new RunReader(id, view);
  }

  /** As last read or written. */
  get run(): Run {
    return this.view.peek(runAggregate, this.id) ?? runAggregate.initial;
  }

  get results(): RunResults {
    return this.view.reduced as RunResults;
  }

  /** The record of a case, given a revision from the case index, which names only events that the fold has accepted. */
  async recordAt(revision: number, number: number): Promise<CaseRecord | undefined> {
    return (await this.recordsAt(revision)).find((record) => record.case === number);
  }

  recordsAt(revision: number): Promise<readonly CaseRecord[]> {
    const records = this.kept.get(revision) ?? this.readRecords(revision);
    this.kept.delete(revision);
    this.kept.set(revision, records);
    const [oldest = revision] = this.kept.keys();
    if (this.kept.size > EVENTS_KEPT) this.kept.delete(oldest);
    return records;
  }

  private async readRecords(revision: number): Promise<readonly CaseRecord[]> {
    this.view.assertIntact();
    const eventAt = (at: number): Promise<RunEvent> => this.view.eventAt(at) as Promise<RunEvent>;
    let event: RunEvent | undefined = await eventAt(revision);
    if (event.type === "PartWritten") {
      const texts: string[] = [];
      for (let at = revision - event.data.index; at <= revision; at++) {
        const part = await eventAt(at);
        if (part.type === "PartWritten") texts.push(part.data.text);
      }
      event = joinParts(texts);
    }
    return event?.type === "CasesSettled" || event?.type === "ResponsesRecorded" ? event.data.cases : [];
  }
}
