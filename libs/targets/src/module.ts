import { type Answer, type Call, type CallFailure, classifyThrown, type Target } from "@tenure/evals/calls";
import type { ModuleTarget } from "@tenure/evals/suite";
import * as E from "fp-ts/lib/Either.js";
import { CANCELLED, DEFAULT_TIMEOUT_MS, msSince, watchDeadline } from "./limits.ts";
import type { OwnFunction } from "./load.ts";
import { ownAnswer, ownInput } from "./own-code.ts";
import { type Environment, redactor } from "./secrets.ts";

type Result = E.Either<CallFailure, Answer>;

const NOTHING: CallFailure = { kind: "subject", message: "The function returned nothing. Return the response." };

export function openModule(spec: ModuleTarget, answer: OwnFunction, env: Environment): Target {
  const redact = redactor(env);

  async function invoke(call: Call, signal: AbortSignal): Promise<Result> {
    const started = performance.now();
    try {
      // A copy, because scorers and other targets go on to read the same row.
      const value = await answer({ ...structuredClone(ownInput(call, spec.params)), signal });
      return value === undefined ? E.left(NOTHING) : ownAnswer(value, msSince(started), spec.price);
    } catch (thrown) {
      return E.left(classifyThrown(thrown, Date.now()));
    }
  }

  /** A function cannot be killed. It is told to stop, and its slot is freed whether or not it does. */
  function ask(call: Call, signal: AbortSignal): Promise<Result> {
    if (signal.aborted) return Promise.resolve(E.left(CANCELLED));
    const stop = new AbortController();
    return new Promise((resolve) => {
      const settle = (result: Result): void => {
        unwatch();
        resolve(redact.result(result));
      };
      const unwatch = watchDeadline(signal, spec.timeoutMs ?? DEFAULT_TIMEOUT_MS, (why) => {
        settle(E.left(why));
        stop.abort(new Error(why.message));
      });
      void invoke(call, stop.signal).then(settle);
    });
  }

  return { call: (call, signal) => () => ask(call, signal), close: async () => {} };
}
