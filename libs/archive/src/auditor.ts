import { islandAggregate } from "@tenure/claims";
import type { Refusal } from "@tenure/contracts";
import { type Accepted, type AppendCheck, isAcceptedBy, type StoredRecord } from "@tenure/contracts";
import { aggregateFor, type Content, foldRecord, hashOf, isSignedBy, newFold, type StreamFold } from "@tenure/log";
import { type Alterations, ExclusionCheck, wholeLog } from "@tenure/projections";
import { SpillingMap } from "@tenure/store-sqlite";
import { type Recovery, type Trust, trustAggregate } from "@tenure/trust";
import { ContentCheck } from "./content.ts";
import { islandExcerptAggregate, skipGap } from "./excerpt.ts";
import { Digest } from "./records.ts";
import type { Problem } from "./report.ts";

const MOST_PROBLEMS = 100;
const MOST_STREAMS_IN_MEMORY = 1024;

/** Where a record is. Only a record from a file has a line. */
export type Place = Pick<StoredRecord, "position" | "stream" | "revision" | "type"> & { readonly line?: number };

interface Chain {
  readonly fold: StreamFold;
  /** The stream's latest record, unless that has been found bad. */
  unblamed: Place | undefined;
}

export const placeOf = ({ position, stream, revision, type, line }: Place): Place => ({
  position,
  stream,
  revision,
  type,
  line,
});

/** Where the revisions of a stream do not count up by one. */
function gapBefore({ revision }: StoredRecord, expected: number): Refusal | undefined {
  if (revision < expected) {
    return {
      code: "repeated",
      message: `It is repeated or out of order: its stream had reached revision ${expected - 1}.`,
    };
  }
  const missing =
    revision === expected + 1 ? `Revision ${expected} is` : `Revisions ${expected} to ${revision - 1} are`;
  return revision > expected ? { code: "missing", message: `${missing} missing before it.` } : undefined;
}

const CHANGED: Refusal = {
  code: "changed",
  message: "It was changed: the next record of its stream chains to other bytes.",
};

const HIDDEN: Refusal = {
  code: "hidden",
  message: "The store has it filed under another category, so queries do not see it. An export and import mend that.",
};

/** Faults of a record itself, which no hole before it explains. */
const OWN_FAULTS = new Set([
  "bad-signature",
  "malformed",
  "misplaced",
  "untrusted",
  "changed",
  "hidden",
  "out-of-order",
]);

interface Problems {
  count: number;
  readonly first: Problem[];
}

/** Judges every record from the first, trusting no snapshot. Its memory does not grow with the log. */
export class Auditor {
  readonly digest = new Digest();
  readonly exclusion = new ExclusionCheck();
  trust: Trust = trustAggregate.initial;
  streams = 0;
  problemCount = 0;
  readonly problems: Problem[] = [];
  /** Also given each append that counts. */
  onAccepted: ((append: Accepted) => void) | undefined;

  /** Also given every problem, and every record that does not count. */
  alterations: Alterations | undefined;

  /** Set for the export of a run, which leaves out other people's events. */
  takesExcerpts = false;

  isSignedBy = isSignedBy;

  private readonly chains = new SpillingMap<Chain>(MOST_STREAMS_IN_MEMORY);
  private readonly halfRead = new Map<string, Place>();
  /** By stream, a hole and what follows from it. They are problems unless a recovery accepts the hole. */
  private readonly afterHoles = new Map<string, Problems>();
  /** The last records of appends whose rest lies in a hole that was accepted. */
  private readonly cutShort = new Set<number>();
  private readonly content = new ContentCheck(placeOf);
  private position = 0;

  /** Gives the record's hash. */
  take(record: StoredRecord & Place, content?: Content): string {
    const hash = this.judge(record, content);
    if (record.isHidden) this.blame(record, HIDDEN);
    if (record.position <= this.position) {
      this.blame(record, { code: "out-of-order", message: `It comes after position ${this.position}.` });
    }
    this.position = record.position;
    this.digest.add(record, hash);
    return hash;
  }

  /** Call it after the last record. */
  finish(): void {
    for (const { place, problem } of this.content.unaccounted.values()) this.blame(place, problem);
    for (const place of this.halfRead.values()) {
      this.blame(place, { code: "broken-append", message: "The rest of its append is missing." });
    }
    if (this.afterHoles.size === 0) return;
    for (const { count, first } of this.afterHoles.values()) {
      this.problemCount += count;
      this.problems.push(...first);
      for (const problem of first) this.note(problem);
    }
    this.problems.sort((a, b) => Number(a.position ?? 0) - Number(b.position ?? 0)).splice(MOST_PROBLEMS);
  }

  close(): void {
    this.chains.close();
  }

  report(problem: Problem): void {
    this.note(problem);
    if (this.problemCount++ < MOST_PROBLEMS) this.problems.push(problem);
  }

  blame(place: Place, refusal: Refusal): void {
    const problem = { ...refusal, ...placeOf(place), position: String(place.position) };
    // A hole may begin in the middle of an append.
    const isBroken = refusal.code === "broken-append";
    if (isBroken && this.cutShort.has(place.position)) return;
    if ((isBroken || refusal.code === "missing") && !this.afterHoles.has(place.stream)) {
      this.afterHoles.set(place.stream, { count: 0, first: [] });
    }
    const held = OWN_FAULTS.has(refusal.code) ? undefined : this.afterHoles.get(place.stream);
    if (!held) this.report(problem);
    else if (held.count++ < MOST_PROBLEMS) held.first.push(problem);
  }

  private note({ position, stream, type = "", code, message }: Problem): void {
    if (position && stream) this.alterations?.noteProblem({ position: Number(position), stream, type, code, message });
  }

  private judge(record: StoredRecord & Place, content: Content | undefined): string {
    const aggregate = aggregateFor(wholeLog.aggregates, record.stream);
    if (!aggregate) {
      this.blame(record, {
        code: "unknown-stream",
        message: "It was moved to this stream, or a newer release wrote it.",
      });
      return hashOf(record.text);
    }
    const known = this.chains.get(record.stream);
    const chain = known ?? { fold: newFold(aggregate.initial), unblamed: undefined };
    if (this.takesExcerpts) skipGap(chain.fold, record);
    const gap = gapBefore(record, chain.fold.revision + 1);
    if (!known) this.streams += 1;
    if (gap) this.blame(record, gap);
    if (gap?.code === "repeated") return hashOf(record.text);

    const rules =
      this.takesExcerpts && aggregate.category === islandAggregate.category ? islandExcerptAggregate : aggregate;
    const checks = foldRecord(rules, chain.fold, record, {
      trust: this.trust,
      isSignedBy: this.isSignedBy,
      contents: content && new Map([[record, content]]),
    });
    for (const check of checks) if (check.kind === "skipped") this.alterations?.noteSkipped(check);
    const last = checks.at(-1);
    const breaksChain = last?.kind === "skipped" && last.problem.code === "broken-chain";
    // A break in the chain shows at the record after the one at fault.
    if (breaksChain && !gap) this.blame(chain.unblamed ?? record, chain.unblamed ? CHANGED : last.problem);
    const isFaulty = !breaksChain && last?.kind === "skipped" && last.records.includes(record);
    if (!breaksChain) for (const check of isFaulty ? [last] : checks) this.heed(check);

    chain.unblamed = isFaulty ? undefined : placeOf(record);
    this.chains.set(record.stream, chain);
    if (chain.fold.unfinished.length > 0) this.halfRead.set(record.stream, placeOf(record));
    else this.halfRead.delete(record.stream);
    return chain.fold.hash;
  }

  private forgive({ holes }: Recovery): void {
    for (const { stream } of holes) {
      this.afterHoles.delete(stream);
      const half = this.halfRead.get(stream);
      if (half) this.cutShort.add(half.position);
    }
  }

  private heed(check: AppendCheck): void {
    if (check.kind === "skipped") {
      const place = check.records.at(-1);
      if (place) this.blame(place, check.problem);
      return;
    }
    if (isAcceptedBy(trustAggregate, check)) {
      this.trust = check.after;
      for (const event of check.events) if (event.type === "StoreRecovered") this.forgive(event.data);
    }
    for (const event of isAcceptedBy(islandAggregate, check) ? check.events : []) {
      const message = this.exclusion.take(event);
      if (message) this.blame(event, { code: "held-twice", message });
    }
    this.content.take(check);
    this.onAccepted?.(check);
  }
}
