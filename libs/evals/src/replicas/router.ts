import type { Message } from "../calls/index.ts";
import { type Prefix, Prefixes } from "./prefixes.ts";

/** A ready replica. Only the router changes it. */
export interface Backend<Server> {
  readonly server: Server;
  inFlight: number;
  /** Failed calls since its last answer. They count as load, or a replica that fails at once would draw every call. */
  failures: number;
  lastTurn: number;
  isRemoved: boolean;
  /** Its one call must have it to itself. */
  isReserved: boolean;
}

/** One call's prompt, as the router knows it. */
export type Prompt<Server> = readonly Prefix<Backend<Server>>[];

/** For the sake of a prefix, a replica may have this much more load than the least loaded. */
const SLACK = 1 / 8;
const MOST_FAILURES = 8;

const loadOf = ({ inFlight, failures }: Backend<unknown>): number => inFlight + failures;

function homeOf<Server>(prompt: Prompt<Server>): Backend<Server> | undefined {
  const home = prompt.findLast(({ isShared }) => isShared)?.home;
  return home?.isRemoved ? undefined : home;
}

/** Sends each call to the replica that last read its longest shared prefix, or to the least loaded if that one is busier. */
export class Router<Server> {
  readonly #prefixes = new Prefixes<Backend<Server>>();
  #backends: Backend<Server>[] = [];
  #leastLoaded: Backend<Server> | undefined;
  #turns = 0;

  get size(): number {
    return this.#backends.length;
  }

  add(server: Server): Backend<Server> {
    const backend = { server, inFlight: 0, failures: 0, lastTurn: 0, isRemoved: false, isReserved: false };
    this.#backends.push(backend);
    this.#rank();
    return backend;
  }

  remove(backend: Backend<Server>): void {
    backend.isRemoved = true;
    this.#backends = this.#backends.filter((each) => each !== backend);
    this.#rank();
  }

  /** Call it when a call joins the queue, so that the router knows which prefixes the waiting calls share. */
  read(messages: readonly Message[]): Prompt<Server> {
    return this.#prefixes.add(messages);
  }

  /** Whether the call could start now and leave its prefix where it is. Such calls should go before the others. */
  keepsPrefix(prompt: Prompt<Server>): boolean {
    const home = homeOf(prompt);
    return home === undefined || this.#hasRoom(home);
  }

  /** Gives nothing if no replica can take it. */
  start(prompt: Prompt<Server>): Backend<Server> | undefined {
    const home = homeOf(prompt);
    const backend = home && this.#hasRoom(home) ? home : this.#leastLoaded;
    if (backend === undefined) return undefined;
    for (const prefix of prompt) prefix.home = backend;
    return this.#take(backend);
  }

  /** Reserves an idle replica for one call. One that is to be avoided serves only if all are. */
  startAlone(avoids: (server: Server) => boolean): Backend<Server> | undefined {
    const others = this.#backends.filter(({ server }) => !avoids(server));
    const backend = (others.length > 0 ? others : this.#backends).find(({ inFlight }) => inFlight === 0);
    if (backend === undefined) return undefined;
    backend.isReserved = true;
    return this.#take(backend);
  }

  finish(backend: Backend<Server>, hasFailed: boolean): void {
    backend.inFlight -= 1;
    backend.isReserved = false;
    backend.failures = hasFailed ? backend.failures + 1 : 0;
    this.#rank();
  }

  /** Whether it has done nothing but fail for a while, though another replica answers. */
  isBroken({ inFlight, failures }: Backend<Server>): boolean {
    return inFlight === 0 && failures >= MOST_FAILURES && this.#backends.some((other) => other.failures === 0);
  }

  #take(backend: Backend<Server>): Backend<Server> {
    backend.inFlight += 1;
    backend.lastTurn = ++this.#turns;
    this.#rank();
    return backend;
  }

  #hasRoom(backend: Backend<Server>): boolean {
    return !backend.isReserved && loadOf(backend) <= loadOf(this.#leastLoaded ?? backend) * (1 + SLACK);
  }

  #rank(): void {
    const open = this.#backends.filter(({ isReserved }) => !isReserved);
    this.#leastLoaded = open.reduce<Backend<Server> | undefined>(
      (best, each) => (best && (loadOf(best) - loadOf(each) || best.lastTurn - each.lastTurn) <= 0 ? best : each),
      undefined,
    );
  }
}
