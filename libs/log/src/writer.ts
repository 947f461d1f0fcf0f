import {
  type Aggregate,
  type Author,
  type Clock,
  CONTENT_LEVEL,
  type Decision,
  type DomainEvent,
  HIGHEST_LEVEL,
  streamName,
  TenureError,
} from "@tenure/contracts";
import { authorAt, enrolSelf, found, TRUST_STREAM, type Trust, type TrustCommand, trustAggregate } from "@tenure/trust";
import * as E from "fp-ts/lib/Either.js";
import { ContentWriter, splitEvent } from "./content-writer.ts";
import { KeyedMutex } from "./keyed-mutex.ts";
import { outlasting } from "./outages.ts";
import { LogReader, type ReaderOptions } from "./reader.ts";
import { SharedAppend } from "./shared-append.ts";
import { isSignedBy, type SignatureCheck, type Signer } from "./signer.ts";
import { orThrow, type Truncation } from "./store.ts";
import { authorFor, type Verifier } from "./stream-fold.ts";
import {
  accepted,
  DEFAULT_TIMEOUT_MS,
  type Place,
  rehearse,
  type TransactOptions,
  type TransactResult,
  transact,
} from "./transact.ts";
import type { View } from "./view.ts";

interface WriterOptions extends Omit<ReaderOptions, "key"> {
  readonly identity: Signer;
  /** The name under which this key founds the store or enrols itself. */
  readonly name: string;
  readonly clock: Clock;
  /** By default, Ed25519. A simulator supplies a cheaper check, with signers to match. */
  readonly isSignedBy?: SignatureCheck;
  /** Gives a fresh lower-case UUID. */
  newId(): string;
}

const MAX_OWN_SIGNATURES = 256;

/** A reader that also signs and appends, under one key. */
export class LogWriter extends LogReader {
  private readonly contentWriter: ContentWriter;
  private readonly writes = new KeyedMutex();
  /** Those that have yet to begin, by stream and name. */
  private readonly shared = new Map<string, unknown>();
  /** Signatures that this process has just made, by hash. Reading them back needs no arithmetic. */
  private readonly ownSignatures = new Map<string, string>();

  private constructor(private readonly options: WriterOptions) {
    super({ ...options, key: options.identity.key });
    this.contentWriter = new ContentWriter(options.store, this.content, options);
  }

  /** Reads the trust stream, and writes nothing. */
  static open(options: WriterOptions): Promise<LogWriter> {
    return new LogWriter(options).loadTrust();
  }

  /** Founds the store under this key, unless someone already has. */
  async found({ open, level = HIGHEST_LEVEL }: { readonly open: boolean; readonly level?: number }): Promise<void> {
    if (!this.trust.founding) accepted(await this.changeTrust(found(this.options.name, open, level)));
  }

  changeTrust(decide: TrustCommand, options?: TransactOptions): Promise<TransactResult<Trust>> {
    return this.transact(this.trustView, trustAggregate, "", decide, options);
  }

  /**
   * Runs one command against one stream of `view`. `decide` may be called more than once. A store that fails with
   * nothing written throws a `StoreError`.
   */
  transact<State, Event extends DomainEvent>(
    view: View,
    aggregate: Aggregate<State, Event>,
    id: string,
    decide: (state: State) => Decision<Event>,
    options: TransactOptions = {},
  ): Promise<TransactResult<State>> {
    const stream = streamName(aggregate, id);
    // Commands of one process queue up rather than conflict with each other.
    const inTurn = (
      command: (state: State, place: Place) => Decision<Event>,
      onTurn?: () => void,
    ): Promise<TransactResult<State>> =>
      this.writes.take(stream, async () => {
        onTurn?.();
        const author = authorFor(this.trust, stream, this.key) ?? (await this.enrol());
        const { store, clock, newId } = this.options;
        const identity = { key: this.key, sign: (hash: string) => this.sign(hash) };
        const content = this.contentWriter.forCommand();
        const writer = { store, log: this, identity, author, clock, newId, content };
        return transact(writer, view, aggregate, stream, command, options).finally(content.release);
      });
    const attempt = async (): Promise<TransactResult<State>> => {
      if (!options.sharedAs) return inTurn((state) => decide(state));
      const key = `${stream} ${options.sharedAs}`;
      const append =
        (this.shared.get(key) as SharedAppend<State, Event> | undefined) ??
        new SharedAppend(aggregate, (all) => inTurn(all, () => this.shared.delete(key)));
      this.shared.set(key, append);
      return (await append.join(decide)) ?? inTurn((state) => decide(state));
    };
    return options.outlast ? outlasting(attempt, this.options.clock, this.closed, options) : attempt();
  }

  /**
   * Rehearses a command on the state that it is expected to meet, and stores its content, so that it later takes one
   * append. It appends no event.
   */
  async prepare<State, Event extends DomainEvent>(
    aggregate: Aggregate<State, Event>,
    id: string,
    state: State,
    decide: (state: State) => Decision<Event>,
  ): Promise<void> {
    const stream = streamName(aggregate, id);
    const [author, { level }] = [authorFor(this.trust, stream, this.key), this];
    if (!author) return;
    const place = { stream, author, level, time: this.options.clock.now() };
    const decision = E.flatMap(decide(state), (events) => rehearse(aggregate, { state, revision: 0 }, events, place));
    if (E.isLeft(decision) || level < CONTENT_LEVEL) return;
    const splits = decision.right.map((event) => splitEvent(aggregate, id, state, event));
    await this.contentWriter.storeAhead(splits, { timeoutMs: 0, signal: this.closed });
  }

  /** Only for a task whose signed erasure has been read. With `again`, also where the store already shows none. */
  removeContent(task: string, again: boolean): Promise<Truncation | undefined> {
    return this.contentWriter.remove(task, { timeoutMs: DEFAULT_TIMEOUT_MS, signal: this.closed }, again);
  }

  /** Keeps ordinary logins from destroying the streams that an older release began. Gives how many there were. */
  async protectStreams(): Promise<number> {
    const { store } = this.options;
    return store.protect ? orThrow(store.protect()) : 0;
  }

  /** This key's standing, after enrolling it if it is new and the store is open. */
  async enrol(): Promise<Author> {
    const { key } = this;
    if (!authorAt(this.trust, key)) accepted(await this.changeTrust(enrolSelf(key, this.options.name)));
    const author = authorAt(this.trust, key);
    if (author) return author;
    throw new TenureError("failed", this.whyUntrusted());
  }

  private whyUntrusted(): string {
    const { location } = this.store;
    if (!this.trust.founding) return `${location} has no ${TRUST_STREAM} stream yet. Found it with \`tenure init\`.`;
    if (this.trust.keys.has(this.key)) {
      return `Your key was revoked in ${location}. Move the key file aside to get a new one, and have that enrolled.`;
    }
    return `Your key is not enrolled in ${location}. Ask an administrator to run: tenure key enrol ${this.key}`;
  }

  private sign(hash: string): string {
    const signature = this.options.identity.sign(hash);
    if (this.ownSignatures.size >= MAX_OWN_SIGNATURES) this.ownSignatures.clear();
    this.ownSignatures.set(hash, signature);
    return signature;
  }

  protected override verifier(): Verifier {
    const check = this.options.isSignedBy ?? isSignedBy;
    return {
      ...super.verifier(),
      isSignedBy: (key, hash, signature) =>
        (key === this.key && this.ownSignatures.get(hash) === signature) || check(key, hash, signature),
    };
  }
}
