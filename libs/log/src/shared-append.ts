import type { Aggregate, Decision, DomainEvent } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { eventBytes } from "./envelope.ts";
import { MAX_APPEND_BYTES } from "./store.ts";
import { evolveAll } from "./stream-fold.ts";
import { asRecorded, type Place, type TransactResult } from "./transact.ts";

type Decide<State, Event> = (state: State) => Decision<Event>;

/** Commands for one stream that have queued up behind an append. They share the next, with its signature and flush. */
export class SharedAppend<State, Event extends DomainEvent> {
  private readonly commands: Decide<State, Event>[] = [];
  /** Those whose events are in the latest decision. */
  private readonly included = new Set<Decide<State, Event>>();
  private readonly outcome: Promise<TransactResult<State>>;

  /** `transact` runs the commands as one, when the stream's turn comes. No command may join after that. */
  constructor(
    private readonly aggregate: Aggregate<State, Event>,
    transact: (decide: (state: State, place: Place) => Decision<Event>) => Promise<TransactResult<State>>,
  ) {
    this.outcome = transact((state, place) => this.decide(state, place));
  }

  /** Gives nothing if the command was left out, or refused along with others. It should then run alone. */
  async join(command: Decide<State, Event>): Promise<TransactResult<State> | undefined> {
    this.commands.push(command);
    const outcome = await this.outcome;
    if (this.commands.length === 1) return outcome;
    return this.included.has(command) && outcome.kind !== "refused" ? outcome : undefined;
  }

  /** Each command decides on the state that those before it leave. */
  private decide(initial: State, place: Place): Decision<Event> {
    const [only, second] = this.commands;
    if (only && !second) return only(initial);
    const all: Event[] = [];
    let [state, bytes] = [initial, 0];
    this.included.clear();
    for (const command of this.commands) {
      const decision = command(state);
      if (E.isLeft(decision)) continue;
      const events = decision.right;
      const after = evolveAll(
        this.aggregate,
        state,
        events.map((event) => asRecorded(event, place)),
      );
      bytes += events.reduce((sum, event) => sum + eventBytes(event), 0);
      if (E.isLeft(after) || bytes > MAX_APPEND_BYTES / 2) continue;
      state = after.right;
      all.push(...events);
      this.included.add(command);
    }
    return E.right(all);
  }
}
