import type { Message } from "../calls/index.ts";

/** A shorter prefix costs a server next to nothing to read again. */
const SHORTEST_PREFIX = 256;
/** Each prefix that is tracked is this much longer than the last, so that a long prompt has few. */
const GROWTH = 1.25;
const GENERATION_SIZE = 50_000;

/** The first characters of one or more prompts. */
export interface Prefix<Home> {
  isShared: boolean;
  /** The replica that last read it. */
  home: Home | undefined;
}

const textOf = ({ content }: Message): string => (typeof content === "string" ? content : JSON.stringify(content));

/** FNV-1a. A collision only sends a call to another replica. */
function hashesOf(messages: readonly Message[]): number[] {
  const hashes: number[] = [];
  let [hash, length, next] = [0x811c9dc5, 0, SHORTEST_PREFIX];
  for (const text of messages.map(textOf)) {
    for (let index = 0; index < text.length; index++) {
      hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
      if (++length < next) continue;
      hashes.push(hash);
      next *= GROWTH;
    }
  }
  return hashes;
}

/** The prefixes of recent prompts. One that goes unused for two generations is forgotten. */
export class Prefixes<Home> {
  #recent = new Map<number, Prefix<Home>>();
  #older = new Map<number, Prefix<Home>>();

  /** Shortest first. */
  add(messages: readonly Message[]): Prefix<Home>[] {
    if (this.#recent.size >= GENERATION_SIZE) [this.#older, this.#recent] = [this.#recent, new Map()];
    return hashesOf(messages).map((hash) => {
      const known = this.#recent.get(hash) ?? this.#older.get(hash);
      if (known) known.isShared = true;
      const prefix = known ?? { isShared: false, home: undefined };
      this.#recent.set(hash, prefix);
      return prefix;
    });
  }
}
