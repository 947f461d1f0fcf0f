import { formatDuration, messageOf, type TenureError } from "@tenure/contracts";
import type { ScoringEffects } from "@tenure/evals/scorers";
import { isFields, leavesOf, type ModuleScorer, type Scorer } from "@tenure/evals/suite";
import { pipe } from "fp-ts/lib/function.js";
import * as TE from "fp-ts/lib/TaskEither.js";
import { DEFAULT_TIMEOUT_MS, startTimer } from "./limits.ts";
import { loadFunction, type OwnFunction } from "./load.ts";
import { type Environment, type Redactor, redactor } from "./secrets.ts";

const keyOf = (scorer: ModuleScorer): string => JSON.stringify([scorer.path, scorer.export]);

async function callWithin(timeoutMs: number, redact: Redactor, call: () => unknown): Promise<unknown> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((_, reject) => {
    timer = startTimer(timeoutMs, () => reject(new Error(`It gave no score within ${formatDuration(timeoutMs)}.`)));
  });
  try {
    const score = await Promise.race([call(), late]);
    if (typeof score === "string") return redact.text(score);
    return isFields(score) && typeof score.reason === "string"
      ? { ...score, reason: redact.text(score.reason) }
      : score;
  } catch (thrown) {
    throw new Error(redact.text(messageOf(thrown)));
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Imports every `module` scorer, so that a bad one is refused before any call, and gives scoring's `callFunction`.
 * A function gets its own copy of the case, cannot hang the run, and has secrets hidden in what it says.
 */
export function loadScorers(
  scorers: readonly Scorer[],
  env: Environment,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): TE.TaskEither<TenureError, ScoringEffects["callFunction"]> {
  const redact = redactor(env);
  const load = (scorer: ModuleScorer): TE.TaskEither<TenureError, readonly [string, OwnFunction]> =>
    TE.map((own: OwnFunction) => [keyOf(scorer), own] as const)(loadFunction(scorer));
  return pipe(
    leavesOf(scorers).filter((scorer) => scorer.type === "module"),
    TE.traverseSeqArray(load),
    TE.map((entries) => {
      const functions = new Map(entries);
      return (scorer, input) =>
        callWithin(timeoutMs, redact, () => functions.get(keyOf(scorer))?.(structuredClone(input)));
    }),
  );
}
