import {
  type Aggregate,
  type AnyAggregate,
  type Author,
  type Clock,
  CONTENT_LEVEL,
  type Decision,
  type DomainEvent,
  decodeEvent,
  encodeEvent,
  idOf,
  type Recorded,
  type Refusal,
  RefusalError,
  TenureError,
} from "@tenure/contracts";
import { NOW, schemaOf } from "@tenure/trust";
import * as E from "fp-ts/lib/Either.js";
import { type CommandContent, splitEvent } from "./content-writer.ts";
import { type Sealing, seal } from "./envelope.ts";
import { PendingAppend, type Receipt } from "./pending-append.ts";
import type { LogReader } from "./reader.ts";
import { type EventStore, isStoreLost, MAX_APPEND_BYTES, recordBytes } from "./store.ts";
import { evolveAll, type StreamFold } from "./stream-fold.ts";
import type { View } from "./view.ts";

export const DEFAULT_TIMEOUT_MS = 10_000;

/** Stored, and taken by the fold; or there was nothing to write. */
interface Written<State> {
  readonly kind: "accepted";
  readonly state: State;
}

export type TransactResult<State> =
  | Written<State>
  | { readonly kind: "refused"; readonly refusal: Refusal }
  /** It may yet land. It is sent again for as long as the log is open, and `landed` says if it did. */
  | { readonly kind: "unknown"; readonly cause: string; readonly landed: Promise<Written<State> | false> };

export interface TransactOptions {
  /** How long to keep trying a store that does not answer. */
  readonly timeoutMs?: number;
  /**
   * Goes on trying for as long as the store is down, or with `refusals` also for as long as it refuses writes, as on a
   * full disk. The events are still written at most once.
   */
  readonly outlast?: "outages" | "refusals" | undefined;
  /** With `outlast`: called with the cause after each timeout. */
  onOutage?(cause: string): void;
  /** Called when the store has acknowledged the events, which is before the fold has judged them. */
  onStored?: (() => void) | undefined;
  /** Ends the trying early. One attempt is always made. */
  readonly signal?: AbortSignal | undefined;
  /** The store may drop all but this many of the stream's records. */
  readonly keepLast?: number;
  /**
   * Commands of this process that give the same name may share an append, if they have the same view and options. The
   * state in the result is then the one after them all.
   */
  readonly sharedAs?: string;
  /** Writes although the store has lost events. */
  readonly isRecovery?: boolean;
}

export interface Writer {
  readonly store: EventStore;
  readonly log: LogReader;
  readonly identity: Sealing["identity"];
  readonly author: Author;
  readonly clock: Clock;
  readonly content: CommandContent;
  newId(): string;
}

export type Place = Pick<Recorded, "stream" | "author" | "level" | "time">;

/** An event as a fold will meet it, but for what only the store can give. */
export const asRecorded = <Event extends DomainEvent>(event: Event, place: Place, revision = 0): Recorded<Event> => ({
  ...place,
  id: "",
  revision,
  position: NOW - 1,
  recordedAt: place.time,
  ...event,
});

/** Encodes the events, and folds them as readers will, so that an illegal one is refused here and never stored. */
export function rehearse<State, Event extends DomainEvent>(
  aggregate: Aggregate<State, Event>,
  fold: Pick<StreamFold<State>, "state" | "revision">,
  events: readonly Event[],
  place: Place,
): Decision<DomainEvent> {
  const stored: DomainEvent[] = [];
  const recorded: Recorded<Event>[] = [];
  for (const event of events) {
    const schema = schemaOf(place.stream, event, place.level);
    const encoded = encodeEvent(aggregate.events, event, schema);
    if (E.isLeft(encoded)) return encoded;
    const decoded = decodeEvent<Event>(aggregate.events, encoded.right, schema);
    if (E.isLeft(decoded)) return decoded;
    const revision = fold.revision + stored.push(encoded.right);
    recorded.push(asRecorded(decoded.right, place, revision));
  }
  return E.as(evolveAll(aggregate, fold.state, recorded), stored);
}

const isHarmless = ({ harmless = [] }: AnyAggregate, decision: Decision<DomainEvent>): boolean =>
  E.isRight(decision) && decision.right.every(({ type }) => harmless.includes(type));

async function keepSettling<State>(pending: PendingAppend, closed: AbortSignal): Promise<Written<State> | false> {
  try {
    const receipt = await pending.send(Number.POSITIVE_INFINITY, closed);
    if (receipt.kind !== "appended" || receipt.check.kind !== "accepted") return false;
    return { kind: "accepted", state: receipt.check.after as State };
  } catch (error) {
    if (isStoreLost(error)) return false;
    throw error;
  } finally {
    pending.end();
  }
}

async function sendOrEnd(pending: PendingAppend, timeoutMs: number, signal: AbortSignal): Promise<Receipt> {
  let receipt: Receipt | undefined;
  try {
    receipt = await pending.send(timeoutMs, signal);
    return receipt;
  } finally {
    if (receipt?.kind !== "unknown") pending.end();
  }
}

/** Decides, signs and appends; and after a conflict, decides again on the newer state. */
export async function transact<State, Event extends DomainEvent>(
  writer: Writer,
  view: View,
  aggregate: Aggregate<State, Event>,
  stream: string,
  decide: (state: State, place: Place) => Decision<Event>,
  { timeoutMs = DEFAULT_TIMEOUT_MS, signal = writer.log.closed, keepLast, isRecovery, onStored }: TransactOptions,
): Promise<TransactResult<State>> {
  const { store, log, clock, identity, author, newId } = writer;
  for (let isFresh = false; ; isFresh = true) {
    // Most streams that are not in memory are new. A conflict or a refusal corrects the guess.
    const fold = (await view.fold(aggregate, stream, !isFresh)) as StreamFold<State>;
    if (!isRecovery && !aggregate.isDisposable) await log.assertWhole(stream);
    const { level } = log;
    const time = clock.now();
    const place = { stream, author, level, time };
    const decision = E.flatMap(decide(fold.state, place), (events) => rehearse(aggregate, fold, events, place));
    // What this release cannot read may be a claim, a rule about claims, or the key that made either.
    if ((log.outdated || view.outdated) && !isHarmless(aggregate, decision)) {
      throw new TenureError("failed", `A newer release has written to ${store.location}. Upgrade Tenure.`);
    }

    if (E.isLeft(decision) || decision.right.length === 0) {
      // The append is what tests a decision made on an old state. With no append, only a read can.
      if (E.isLeft(decision) && decision.left.code === "needs-upgrade") await log.refreshTrust();
      if (!isFresh) await view.catchUp();
      else if (E.isLeft(decision)) return { kind: "refused", refusal: decision.left };
      else return { kind: "accepted", state: fold.state };
      continue;
    }

    const splits = decision.right.map((event) =>
      level < CONTENT_LEVEL ? { event } : splitEvent(aggregate, idOf(stream), fold.state, event),
    );
    const records = seal(await writer.content.cite(splits, { timeoutMs, signal }), {
      store: log.trust.founding?.store,
      stream,
      tip: fold,
      level,
      identity,
      time,
      newId,
    });
    if (records.reduce((bytes, record) => bytes + recordBytes(record), 0) > MAX_APPEND_BYTES) {
      throw new TenureError("input", `${records[0]?.type} is over the 1 MiB that one write may hold. Make it smaller.`);
    }
    const pending = new PendingAppend(store, clock, view, {
      aggregate,
      stream,
      expected: fold.revision,
      records,
      keepLast,
      onStored,
    });
    const receipt = await sendOrEnd(pending, timeoutMs, signal);
    if (receipt.kind === "unknown") return { ...receipt, landed: keepSettling<State>(pending, log.closed) };
    if (receipt.kind === "appended") {
      const { check } = receipt;
      return check.kind === "accepted"
        ? { kind: "accepted", state: check.after as State }
        : { kind: "refused", refusal: check.problem };
    }
  }
}

/** For a caller with nothing to do about a refusal or an unknown result but report it. */
export function accepted<State>(outcome: TransactResult<State>): State {
  if (outcome.kind === "refused") {
    throw new RefusalError(outcome.refusal);
  }
  if (outcome.kind === "unknown") {
    throw new TenureError("incomplete", `${outcome.cause} The change may or may not have been recorded.`);
  }
  return outcome.state;
}
