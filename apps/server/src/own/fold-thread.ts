// Runs one user's projection. In a thread of its own, code that hangs, exits or runs out of memory stops only itself.
import { deserialize, serialize } from "node:v8";
import { parentPort, workerData } from "node:worker_threads";
import type { HistoryEntry } from "@tenure/projections";

interface Definition {
  readonly name?: unknown;
  readonly version?: unknown;
  readonly stream?: unknown;
  readonly initial?: unknown;
  evolve(state: unknown, event: HistoryEntry): unknown;
  answer?(state: unknown): unknown;
}

let definition: Definition;
const states = new Map<number, unknown>();

const SAVED_KINDS = new Set<unknown>([undefined, Object, Array, Map, Set, Date]);

/** Refuses what a snapshot would change, because a resumed fold must equal one that never stopped. */
function checkSavable(state: unknown): void {
  const found = new Set([state]);
  for (const value of found) {
    if (Object(value) !== value) continue;
    const kind = Object.getPrototypeOf(value)?.constructor;
    if (!SAVED_KINDS.has(kind))
      throw new Error(`its state holds a ${kind.name}. Keep to plain data, Map, Set and Date`);
    for (const part of value instanceof Map || value instanceof Set ? value : Object.values(value as object))
      if (Object(part) === part) found.add(part);
  }
}

function asJson(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  return value instanceof Map ? Object.fromEntries(value) : value instanceof Set ? [...value] : value;
}

function answerOf(state: unknown): string {
  // On a copy, since a `sort` in place would make the state depend on who had asked.
  const answer = definition.answer ? definition.answer(structuredClone(state)) : state;
  if (answer instanceof Promise) throw new Error("answer returned a promise. It must not be async");
  return JSON.stringify(answer ?? null, asJson);
}

function evolve(state: unknown, event: HistoryEntry): unknown {
  try {
    const next = definition.evolve(state, event);
    if (next === undefined) throw new Error("evolve returned nothing. Return the state");
    if (next instanceof Promise) throw new Error("evolve returned a promise. It must not be async");
    return next;
  } catch (thrown) {
    throw new Error(`at position ${event.position} (${event.type}): ${textOf(thrown)}`);
  }
}

const textOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.message : String(thrown));

const calls = {
  async load(): Promise<Pick<Definition, "name" | "version" | "stream">> {
    const exported = await import(workerData);
    definition = exported.default ?? exported;
    if (typeof definition.evolve !== "function" || definition.initial === undefined) {
      throw new Error("it must export { version, initial, evolve(state, event) }");
    }
    checkSavable(definition.initial);
    const { name, version, stream } = definition;
    return { name, version, stream };
  },
  start(id: number, saved: Uint8Array | undefined): void {
    states.set(id, deserialize(saved ?? serialize(definition.initial)));
  },
  apply(id: number, events: readonly HistoryEntry[]): void {
    states.set(id, events.reduce(evolve, states.get(id)));
  },
  save(id: number): Uint8Array {
    checkSavable(states.get(id));
    return serialize(states.get(id));
  },
  answer: (id: number): string => answerOf(states.get(id)),
  discard: (id: number): void => void states.delete(id),
};

export type Calls = typeof calls;
export type Reply = { readonly value: unknown } | { readonly error: string };

parentPort?.on("message", async ([name, ...args]: [keyof Calls, ...never[]]) => {
  try {
    parentPort?.postMessage({ value: await Reflect.apply(calls[name], undefined, args) } satisfies Reply);
  } catch (thrown) {
    parentPort?.postMessage({ error: textOf(thrown) } satisfies Reply);
  }
});
