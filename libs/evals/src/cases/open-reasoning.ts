import type { Reply } from "../calls/index.ts";
import type { PlannedCase } from "../plan/index.ts";
import { ranOutOfTokens, readReply } from "../results/index.ts";
import { beginsInReasoning } from "../results/reasoning.ts";
import { answers, type TargetSpec } from "../suite/index.ts";

// Some chat templates open the reasoning themselves, so that a reply carries only `</think>`. A reply that is cut off
// before that tag looks like an answer, and where the server does not show its template, only the model's other replies
// show that it is none.

export function mayBeReasoning(reply: Reply): boolean {
  if (!ranOutOfTokens(reply)) return false;
  const { reasoning, text } = readReply(reply);
  return !reasoning && !reply.logLikelihoods && text === reply.text && text.trim() !== "";
}

export const asReasoning = (reply: Reply): Reply => ({ ...reply, text: "", reasoning: reply.text });

/** Any model writes a stray closing tag now and then. */
const LEAST_SHARE = 0.1;
/** A run that may stop early cannot wait for all of a target's replies. */
const ENOUGH_REPLIES = 32;

/** Counts, for each target, the replies that began inside their reasoning. */
export class OpenReasoning {
  private readonly counts = new Map<string, { opened: number; all: number }>();
  private readonly cutOffInReasoning = new Set<string | undefined>();
  private readonly replies = new Map<string | undefined, number>();

  constructor(private readonly targets: readonly TargetSpec[]) {}

  add(planned: PlannedCase, reply: Reply): void {
    const target = this.keysOf(planned).at(-1);
    this.replies.set(target, (this.replies.get(target) ?? 0) + 1);
    if (ranOutOfTokens(reply) && reply.reasoning && reply.text === "")
      this.cutOffInReasoning.add(this.keysOf(planned)[0]);
    if (mayBeReasoning(reply) || reply.text.trim() === "") return;
    const opens = beginsInReasoning(reply.text);
    for (const key of this.keysOf(planned)) {
      const { opened, all } = this.counts.get(key) ?? { opened: 0, all: 0 };
      this.counts.set(key, { opened: opened + Number(opens), all: all + 1 });
    }
  }

  hasEnoughFor(planned: PlannedCase): boolean {
    return (this.replies.get(this.keysOf(planned).at(-1)) ?? 0) >= ENOUGH_REPLIES;
  }

  holdsFor(planned: PlannedCase): boolean {
    const [counts] = this.keysOf(planned).flatMap((key) => this.counts.get(key) ?? []);
    // An interruption may have kept the server from being asked about this reply, as it was about the others.
    if (counts === undefined) return this.cutOffInReasoning.has(this.keysOf(planned)[0]);
    return counts.opened >= LEAST_SHARE * counts.all;
  }

  /** The nearest evidence first, since an eval or an axis may turn reasoning off. */
  private keysOf({ eval: name, target, params }: PlannedCase): string[] {
    const variant = this.targets.findIndex((spec) => spec.name === target && answers(spec, params));
    return [[variant, params, name], [variant, params], [variant]].map((key) => JSON.stringify(key));
  }
}
