import type { Call } from "../calls/index.ts";

/** One start of a server. */
interface Life {
  readonly claim: string | undefined;
}

/** What is held against one prompt. */
export interface Suspicion {
  /** The servers that died while they had it. */
  readonly deaths: Set<Life>;
  /** The one that had nothing else. */
  diedAlone: Life | undefined;
}

/** One death is usually no prompt's fault, and calls that go one at a time are slow. */
const DEATHS_THAT_MAKE_A_SUSPECT = 2;

export const isSuspect = ({ deaths }: Suspicion): boolean => deaths.size >= DEATHS_THAT_MAKE_A_SUSPECT;

/** Without the seed, so that the trials of one sample need not each kill a server. */
const keyOf = ({ messages, continuations, params, settings }: Call): string =>
  JSON.stringify([messages, continuations, params, settings]);

/** Tells a prompt that kills servers from the calls that were in flight beside it. */
export class Crashes {
  readonly #suspicions = new Map<string, Suspicion>();
  #culprits = 0;

  get culprits(): number {
    return this.#culprits;
  }

  suspicionOf(call: Call): Suspicion | undefined {
    return this.#suspicions.size === 0 ? undefined : this.#suspicions.get(keyOf(call));
  }

  died(call: Call, server: Life, wasAlone: boolean): void {
    const suspicion = this.suspicionOf(call) ?? { deaths: new Set(), diedAlone: undefined };
    this.#suspicions.set(keyOf(call), suspicion);
    suspicion.deaths.add(server);
    if (!wasAlone) return;
    suspicion.diedAlone = server;
    this.#culprits += 1;
  }

  clear(call: Call): void {
    if (this.#suspicions.size > 0) this.#suspicions.delete(keyOf(call));
  }
}
