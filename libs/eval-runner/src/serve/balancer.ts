import type { Call } from "@tenure/evals/calls";
import { type Backend, Router } from "@tenure/evals/replicas";
import * as E from "fp-ts/lib/Either.js";
import { WITHDRAWN } from "../cases/dispatcher.ts";
import type { Route } from "../cases/grader.ts";
import type { Endpoint } from "./server.ts";

export interface CountedEndpoint extends Endpoint {
  countCase(): void;
}

/** Spreads a target's calls over its servers that are ready. */
export class Balancer {
  private readonly router = new Router<CountedEndpoint>();

  constructor(private readonly readsPrompts: boolean) {}

  get size(): number {
    return this.router.size;
  }

  add(endpoint: CountedEndpoint): Backend<CountedEndpoint> {
    const backend = this.router.add(endpoint);
    endpoint.alive.addEventListener("abort", () => this.router.remove(backend));
    return backend;
  }

  /** The server is chosen for each attempt, as it starts. */
  route({ messages }: Call): Route {
    const { router } = this;
    const prompt = this.readsPrompts ? router.read(messages) : [];
    const route: Route = {
      claim: undefined,
      isPreferred: () => router.keepsPrefix(prompt),
      call: (call) => async () => {
        const backend = router.start(prompt);
        if (backend === undefined) return E.left(WITHDRAWN);
        const { target, claim, alive, restart, countCase } = backend.server;
        route.claim = claim;
        const result = await target.call(call, alive)();
        const failure = E.isLeft(result) ? result.left : undefined;
        router.finish(backend, failure?.kind === "infrastructure" && failure.sign === undefined);
        route.countCase = failure && failure.kind !== "subject" ? undefined : countCase;
        if (failure && alive.aborted) return E.left(WITHDRAWN);
        if (router.isBroken(backend)) restart(`its server fails every call: ${failure?.message}`);
        return result;
      },
    };
    return route;
  }
}
