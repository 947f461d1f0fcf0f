import type { Call, CallFailure } from "@tenure/evals/calls";
import { type Backend, Crashes, isSuspect, type Prompt, Router } from "@tenure/evals/replicas";
import * as E from "fp-ts/lib/Either.js";
import { WITHDRAWN } from "../cases/dispatcher.ts";
import type { Route } from "../cases/grader.ts";
import type { Endpoint } from "./server.ts";

export interface CountedEndpoint extends Endpoint {
  countCase(): void;
}

const KILLS_SERVERS: CallFailure = {
  kind: "infrastructure",
  retryable: false,
  message: "The server died on this prompt three times, the last time with no other call in flight.",
};

/** Spreads a target's calls over its servers that are ready. */
export class Balancer {
  private readonly router = new Router<CountedEndpoint>();
  private readonly crashes = new Crashes();
  /** Those that wait for an idle server. */
  private readonly suspects = new Set<symbol>();
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly readsPrompts: boolean) {}

  get size(): number {
    return this.router.size;
  }

  get culprits(): number {
    return this.crashes.culprits;
  }

  add(endpoint: CountedEndpoint): Backend<CountedEndpoint> {
    const backend = this.router.add(endpoint);
    endpoint.alive.addEventListener("abort", () => {
      this.router.remove(backend);
      this.wake();
    });
    this.wake();
    return backend;
  }

  /** The server is chosen for each attempt, as it starts. */
  route({ messages }: Call): Route {
    const { router, crashes } = this;
    const prompt = this.readsPrompts ? router.read(messages) : [];
    const route: Route = {
      claim: undefined,
      isPreferred: () => router.keepsPrefix(prompt),
      call: (call) => async () => {
        const backend = await this.backendFor(call, prompt);
        if (backend === undefined) {
          const killed = crashes.suspicionOf(call)?.diedAlone;
          route.claim = killed?.claim;
          return E.left(killed ? KILLS_SERVERS : WITHDRAWN);
        }
        const { target, claim, alive, hasDied, restart, countCase } = backend.server;
        route.claim = claim;
        const result = await target.call(call, alive)();
        const failure = E.isLeft(result) ? result.left : undefined;
        if (failure === undefined) crashes.clear(call);
        else if (hasDied()) crashes.died(call, backend.server, backend.isReserved);
        router.finish(backend, failure?.kind === "infrastructure" && failure.sign === undefined);
        this.wake();
        route.countCase = failure && failure.kind !== "subject" ? undefined : countCase;
        if (failure && alive.aborted) return E.left(WITHDRAWN);
        if (router.isBroken(backend)) restart(`its server fails every call: ${failure?.message}`);
        return result;
      },
    };
    return route;
  }

  /**
   * A suspect gets a server to itself, and other calls wait until it has one. Gives nothing if no server is left, or if the
   * prompt has proved to kill them.
   */
  private async backendFor(call: Call, prompt: Prompt<CountedEndpoint>): Promise<Backend<CountedEndpoint> | undefined> {
    const { router, crashes, suspects } = this;
    const turn = Symbol();
    try {
      for (;;) {
        const suspicion = crashes.suspicionOf(call);
        if (router.size === 0 || suspicion?.diedAlone) return undefined;
        const deaths = suspicion && isSuspect(suspicion) ? [...suspicion.deaths] : undefined;
        if (deaths) suspects.add(turn);
        else if (suspects.delete(turn)) this.wake();
        const backend = deaths
          ? router.startAlone(({ claim }) => deaths.some((death) => death.claim === claim))
          : suspects.size === 0 && router.start(prompt);
        if (backend) return backend;
        await new Promise<void>((wake) => this.waiting.push(wake));
      }
    } finally {
      if (suspects.delete(turn)) this.wake();
    }
  }

  private wake(): void {
    for (const wake of this.waiting.splice(0)) wake();
  }
}
