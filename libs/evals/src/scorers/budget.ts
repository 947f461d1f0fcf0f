import type { Reply } from "../calls/index.ts";
import type { BudgetScorer } from "../suite/index.ts";
import { unscored, type Verdict, verdictOf } from "./verdict.ts";

function measure({ type, of }: BudgetScorer, { usage, ...reply }: Reply): number | undefined {
  if (type === "cost") return reply.costUsd;
  if (type === "latency") return of === "first-token" ? reply.firstTokenMs : reply.latencyMs;
  return usage && (of === "output" ? 0 : usage.inputTokens) + (of === "input" ? 0 : usage.outputTokens);
}

const UNITS = { latency: "ms", tokens: "tokens", cost: "USD" };

const UNMEASURED = {
  latency: "The time to the first token is unknown. Set `stream: true` on the target.",
  tokens: "The target reported no token usage.",
  cost: "The cost is unknown. The target needs a `price`, and must report its token usage.",
};

export function scoreBudget(scorer: BudgetScorer, reply: Reply): Verdict {
  const measured = measure(scorer, reply);
  if (measured === undefined) return unscored(UNMEASURED[scorer.type]);
  // A cost is a sum of products, whose last binary digit must not decide a case.
  const used = Number(measured.toPrecision(10));
  const within = used <= scorer.max;
  return verdictOf(
    within,
    `${used} ${UNITS[scorer.type]} is ${within ? "within" : "over"} the budget of ${scorer.max}.`,
  );
}
