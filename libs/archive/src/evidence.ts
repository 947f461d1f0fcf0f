import { claimOn, type Island, islandAggregate } from "@tenure/claims";
import { type Accepted, Count, idOf, isAcceptedBy, type Recorded, Strings, shortId, struct } from "@tenure/contracts";
import { type CaseRow, Summary } from "@tenure/evals/results";
import {
  type CaseRecord,
  completedBy,
  newRunTally,
  type Run,
  type RunTally,
  runAggregate,
  summaryOfRun,
  tallyRecords,
} from "@tenure/evals/runs";
import * as t from "io-ts";
import type { Auditor } from "./auditor.ts";

const ServingClaim = struct(
  {
    claim: t.string,
    island: t.string,
    host: t.string,
    epoch: Count,
    user: t.string,
    command: Strings,
    units: t.readonlyArray(struct({ name: t.string }, { uuid: t.string, memoryMiB: t.number })),
    /** Whose responses it produced, and how many. */
    targets: Strings,
    cases: Count,
  },
  { model: t.string },
);
type ServingClaim = t.TypeOf<typeof ServingClaim>;

/** What the export of a run proves: the scores, tallied anew from the signed outcomes, and the units behind them. */
export const RunEvidence = t.type({ user: t.string, summary: Summary, claims: t.readonlyArray(ServingClaim) });
export type RunEvidence = t.TypeOf<typeof RunEvidence>;

function servingClaim(id: string, island: Island, claimId: string): ServingClaim | undefined {
  const [claim, { inventory }] = [claimOn(island, claimId), island];
  if (!claim || !inventory) return undefined;
  const units = inventory.units.flatMap(({ name, uuid, memoryMiB }) =>
    claim.units.includes(name) ? { name, uuid, memoryMiB } : [],
  );
  const { host, model } = inventory;
  const { epoch, holder, command = [] } = claim;
  return { claim: claimId, island: id, host, model, epoch, user: holder.user, command, units, targets: [], cases: 0 };
}

/** Gathers the evidence for one run from appends that have passed the audit. */
export class EvidenceGatherer {
  private run: Run = runAggregate.initial;
  private planned: { readonly tally: RunTally; readonly by: Recorded } | undefined;
  /** A resume may yet replace these. No other outcome is ever replaced. */
  private readonly errored = new Map<number, CaseRecord>();
  private readonly claims = new Map<string, ServingClaim | undefined>();

  constructor(
    private readonly id: string,
    private readonly auditor: Auditor,
  ) {}

  take(append: Accepted): void {
    if (isAcceptedBy(islandAggregate, append)) {
      for (const { type, data } of append.events) {
        if (type === "ClaimCommitted")
          this.claims.set(data.claim, servingClaim(idOf(append.stream), append.after, data.claim));
      }
    }
    if (!isAcceptedBy(runAggregate, append) || idOf(append.stream) !== this.id) return;
    this.run = append.after;
    for (const event of append.events) {
      const whole = completedBy(append.before, event);
      if (whole?.type === "RunPlanned") this.planned = { tally: newRunTally(whole.data), by: event };
      if (whole?.type === "CasesSettled" || whole?.type === "ResponsesRecorded") {
        for (const record of whole.data.cases) this.takeCase(record, event);
        this.count(whole.data.cases.filter(({ outcome }) => outcome !== "errored"));
      }
    }
  }

  finish(): RunEvidence | undefined {
    const { planned, run } = this;
    if (!planned || !run.plan) {
      this.auditor.report({ code: "no-run", message: `The file holds no valid plan of run ${shortId(this.id)}.` });
      return undefined;
    }
    this.count([...this.errored.values()]);
    return {
      user: planned.by.author.name,
      summary: summaryOfRun(planned.tally, this.id, run),
      claims: [...this.claims.values()].flatMap((claim) => (claim?.cases ? claim : [])),
    };
  }

  private takeCase(record: CaseRecord, event: Recorded): void {
    const { claim, outcome, key } = record;
    this.errored.delete(record.case);
    if (claim && !this.claims.has(claim)) {
      const message = `${key} names claim ${shortId(claim)}, which had not become Active by then.`;
      this.auditor.blame(event, { code: "no-claim", message });
      this.claims.set(claim, undefined);
    }
    if (outcome === "errored") this.errored.set(record.case, { ...record, prompt: undefined });
  }

  private count(records: readonly CaseRecord[]): void {
    for (const row of this.planned ? tallyRecords(this.planned.tally, records) : []) this.credit(row);
  }

  private credit(row: CaseRow): void {
    const claim = this.claims.get(row.claim ?? "");
    if (!claim) return;
    this.claims.set(claim.claim, {
      ...claim,
      cases: claim.cases + 1,
      targets: [...new Set([...claim.targets, row.target])],
    });
  }
}
