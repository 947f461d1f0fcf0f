import { setMaxListeners } from "node:events";
import type { Clock } from "@tenure/contracts";
import { classifyThrown } from "@tenure/evals/calls";
import { settingsOf } from "@tenure/evals/limiter";
import { type Concurrency, isFields } from "@tenure/evals/suite";
import { scoped, systemClock } from "@tenure/host";
import * as E from "fp-ts/lib/Either.js";
import { type CallQueue, type Dispatched, Dispatcher, type Try } from "./dispatcher.ts";
import { Window } from "./window.ts";

export type CaseResult<Value> = { readonly attempts: number } & (
  | { readonly outcome: "done"; readonly value: Value }
  /**
   * - `failed`: it threw an error of its own, and was not retried.
   * - `errored`: it was still refused, or its infrastructure still failed, after the last retry.
   * - `pending`: its provider was stopped, or the signal aborted.
   */
  | { readonly outcome: "failed" | "errored" | "pending"; readonly error: string }
);

/** One attempt at a case. `number` counts from 1. */
export type CaseRunner<Case, Value> = (
  item: Case,
  attempt: { readonly number: number; readonly signal: AbortSignal },
) => Value | Promise<Value>;

interface RunCasesOptions {
  readonly signal?: AbortSignal | undefined;
  readonly clock?: Clock | undefined;
}

/** Far enough that a throttled provider's cases seldom hide another's, and little enough to keep in memory. */
const CASES_READ_AHEAD = 50_000;

const providerNamedBy = (item: unknown): string | undefined =>
  isFields(item) && typeof item.provider === "string" ? item.provider : undefined;

function resultOf<Value>(call: Dispatched<{ readonly value: Value; readonly reply?: undefined }>): CaseResult<Value> {
  const { attempts } = call;
  if (call.kind === "answered") return { outcome: "done", value: call.value.value, attempts };
  if (call.kind === "stopped") return { outcome: "pending", error: call.reason, attempts };
  return { outcome: call.failure.kind === "subject" ? "failed" : "errored", error: call.failure.message, attempts };
}

/** Runs one's own function over cases, through the limiter and with no log. */
export function runCases<Case, Value>(
  cases: Iterable<Case> | AsyncIterable<Case>,
  concurrency: Concurrency,
  run: CaseRunner<Case, Value>,
  onDone: (item: Case, result: CaseResult<Value>) => unknown = () => {},
  { signal: given, clock = systemClock }: RunCasesOptions = {},
): Promise<void> {
  const dispatcher = new Dispatcher(clock, settingsOf(concurrency));
  const queues = new Map<string | undefined, CallQueue>();
  const window = new Window(() => CASES_READ_AHEAD);

  return scoped(given, async (signal, abort) => {
    setMaxListeners(0, signal);
    async function settle(item: Case): Promise<void> {
      const provider = providerNamedBy(item);
      const queue = queues.get(provider) ?? dispatcher.openQueue(provider, signal);
      queues.set(provider, queue);
      const attempt: Try<{ value: Value; reply: undefined }> = async (_, number) => {
        try {
          return E.right({ value: await run(item, { number, signal }), reply: undefined });
        } catch (thrown) {
          return E.left(classifyThrown(thrown, clock.now()));
        }
      };
      await onDone(item, resultOf<Value>(await dispatcher.call(queue, { attempt })));
    }
    const giveUp = (error: unknown): never => {
      abort();
      throw error;
    };

    try {
      for await (const item of cases) {
        if (signal.aborted) break;
        await window.add(settle(item).catch(giveUp));
      }
    } finally {
      await window.drain();
    }
  });
}
