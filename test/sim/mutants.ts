import { claimOn, islandAggregate } from "@tenure/claims";
import { streamName } from "@tenure/contracts";
import { evolveAll } from "@tenure/log";
import { liveClaims } from "@tenure/projections";
import type { Drivers } from "@tenure/runner";
import { taskAggregate } from "@tenure/workflow";
import * as E from "fp-ts/lib/Either.js";
import { NEVER } from "./world/process.ts";

/** Spoils the effects that one process's drivers were given. */
export type Mutant = (drivers: Drivers) => void;

/** Puts `change` between every decision of this process and its append. */
function rewriteEvents({ log }: Drivers, change): void {
  const transact = log.transact.bind(log);
  log.transact = (view, aggregate, id, decide, options) =>
    transact(
      view,
      aggregate,
      id,
      (state) => E.map((events) => events.flatMap((event) => change(event, state)))(decide(state)),
      options,
    );
}

const { evolve } = islandAggregate;

/** Tempting ways to make the claim protocol simpler, each of them wrong. The simulator must catch every one. */
export const MUTANTS: Record<string, Mutant> = {
  "no-gate": (drivers) =>
    rewriteEvents(drivers, (event) =>
      event.type === "ClaimOccupied" && event.data.occupant.kind === "guard" ? [] : event,
    ),

  "silence-frees": ({ machine, state, pulses }) => {
    const { evict } = machine;
    const isOfSilentHolder = ({ id }) =>
      liveClaims(state).some(
        ({ claim }) => claim.occupants.some((each) => each.id === id) && pulses.evidenceAgainst(claim),
      );
    machine.evict = async (occupant, graceMs) =>
      isOfSilentHolder(occupant) ? { kind: "gone" } : evict(occupant, graceMs);
  },

  "unknown-is-success": ({ log, clock }) => {
    const transact = log.transact.bind(log);
    const { append } = log.store;
    // An append that passed for a success is not sent again.
    const [lastSent, forgotten] = [new Map(), new Set()];
    log.store.append = (stream, expected, records) => {
      lastSent.set(stream, records);
      return forgotten.has(records) ? () => NEVER : append(stream, expected, records);
    };
    log.transact = async (view, aggregate, id, decide, options) => {
      let before: unknown;
      let decided = [];
      const noting = (state) => {
        const decision = decide(state);
        [before, decided] = [state, decision.right];
        return decision;
      };
      const outcome = await transact(view, aggregate, id, noting, options);
      if (outcome.kind !== "unknown") return outcome;
      forgotten.add(lastSent.get(streamName(aggregate, id)));
      const [author, time] = [await log.enrol(), clock.now()];
      const place = { author, time, recordedAt: time, position: view.position, level: log.level };
      return {
        kind: "accepted",
        state: evolveAll(
          aggregate,
          before,
          decided.map((event) => ({ ...event, ...place })),
        ).right,
      };
    };
  },

  "reap-without-looking-again": (drivers) =>
    rewriteEvents(drivers, (event, island) => {
      if (event.type !== "ClaimReaped" && event.type !== "ClaimReleased") return event;
      const gone = claimOn(island, event.data.claim).occupants.map(({ id }) => id);
      return { ...event, data: { ...event.data, gone } };
    }),

  "restore-unnoticed": ({ log }) => {
    log.assertNotRestored = async () => {};
  },

  "recovery-trusts-the-log": ({ locks }) => {
    if (locks) locks.held = async () => [];
  },

  // A job that starts before its step is recorded relies on the task as read with the claim.
  "starts-without-looking": ({ state }) => {
    const peek = state.peek.bind(state);
    const lastLive = new Map();
    state.peek = (aggregate, id) => {
      const found = peek(aggregate, id);
      if (aggregate !== taskAggregate) return found;
      if (found) lastLive.set(id, found);
      const hasClaim = liveClaims(state).some(({ claim }) => claim.task === id);
      return hasClaim ? lastLive.get(id) : found;
    };
  },

  // A writer may skip reading back only where the store shows that nothing else was appended in between.
  "own-commit-is-all": ({ log: { store } }) => {
    const { append, readAll } = store;
    const own = new Set();
    store.append = (stream, expected, records) => {
      for (const { id } of records) own.add(id);
      return append(stream, expected, records);
    };
    store.readAll = (query) => async () => {
      const onlyOwn = (page) => ({
        ...page,
        records: page.records.filter(({ id, stream }) => own.has(id) || !stream.startsWith("task-")),
      });
      const page = await readAll(query)();
      return query.atLeast > query.after ? E.map(onlyOwn)(page) : page;
    };
  },

  // This one is a rule of the fold, so every process in the simulation shares it.
  "revoke-frees-at-once": () => {
    islandAggregate.evolve = (island, event) => {
      const isForced = event.type === "ClaimRevoked" && event.author.role === "administrator";
      return evolve(island, isForced ? { ...event, data: { ...event.data, force: true } } : event);
    };
  },
};
