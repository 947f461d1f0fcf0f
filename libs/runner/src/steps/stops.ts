import { claimOn, islandAggregate } from "@tenure/claims";
import { type Context, liveClaim } from "@tenure/commands";
import { formatDuration, messageOf, type Placement, printable, shortId } from "@tenure/contracts";
import { scoped } from "@tenure/host";
import { isStoreLost } from "@tenure/log";
import { watchFleet } from "@tenure/queries";
import { type Stop, taskAggregate, timeLimitOf } from "@tenure/workflow";
import type { TaskChain } from "./chain.ts";

export type { Stop };

export const interruption = (signal: AbortSignal | undefined): Stop => ({
  kind: "interrupted",
  reason: typeof signal?.reason === "string" ? `interrupted by ${signal.reason}` : "interrupted",
});

export function supersession({ state }: Context, chain: TaskChain): Stop | undefined {
  const task = state.peek(taskAggregate, chain.id);
  if (task?.owner && task.term === chain.task.term) return undefined;
  return {
    kind: "superseded",
    reason: task ? "the task was rewound, or another process took it over" : "the task was cancelled",
  };
}

export function revocation({ state }: Context, placements: readonly Placement[]): Stop | undefined {
  for (const placement of placements) {
    const island = state.peek(islandAggregate, placement.island) ?? islandAggregate.initial;
    const claim = claimOn(island, placement.claim);
    if (!claim && placement.epoch <= (island.resetThrough ?? 0)) continue;
    const name = `claim ${shortId(placement.claim)}`;
    if (!claim) return { kind: "revoked", reason: `${name} was taken back` };
    if (!claim.revoked) continue;
    const { by, reason, requeue } = claim.revoked;
    return requeue
      ? { kind: "preempted", reason: `${by} pre-empted ${name}: ${reason}` }
      : { kind: "revoked", reason: `${by} revoked ${name}: ${reason}` };
  }
  return undefined;
}

/** What work goes on under. A claim that never had to wait has no chain. */
interface Terms {
  readonly chain?: TaskChain;
  readonly placements: readonly Placement[];
  /** Unless the log has another for the claim or the running step. */
  readonly timeLimitMs: number | undefined;
  onWarning?: ((message: string) => void) | undefined;
}

/** Follows what may change while work goes on: its time limit, and warnings about its claims. Call it on any news. */
function followTerms(context: Context, terms: Terms, signal: AbortSignal, stop: (why: Stop) => void): () => void {
  const { state, clock } = context;
  const startedAt = clock.elapsed();
  const warned = new Set<string>();
  let limitMs: number | undefined;
  return () => {
    const claims = terms.placements.flatMap((placement) => liveClaim(context, placement) ?? []);
    for (const { claim, foundIdle } of claims) {
      if (!foundIdle || warned.has(`${claim} ${foundIdle.at}`)) continue;
      warned.add(`${claim} ${foundIdle.at}`);
      terms.onWarning?.(printable(`claim ${shortId(claim)}: ${foundIdle.warning}`));
    }
    const task = terms.chain && state.peek(taskAggregate, terms.chain.id);
    const latest = claims[0]?.timeLimitMs ?? (task?.status === "Running" ? timeLimitOf(task) : terms.timeLimitMs);
    if (latest === undefined || latest === limitMs) return;
    limitMs = latest;
    void clock.sleep(Math.max(0, startedAt + latest - clock.elapsed()), signal).then(() => {
      if (limitMs === latest)
        stop({ kind: "timed-out", reason: `its time limit of ${formatDuration(latest)} ran out` });
    });
  };
}

/** Runs `work` with a signal that aborts, with a `Stop` as its reason, as soon as the work must end. */
export function untilStopped<A>(
  context: Context,
  terms: Terms,
  interrupt: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<A>,
): Promise<A | Stop> {
  const { clock } = context;
  const { chain, placements } = terms;
  return scoped(undefined, async (signal, stop) => {
    interrupt?.addEventListener("abort", () => stop(interruption(interrupt)), { signal });
    const follow = followTerms(context, terms, signal, stop);
    function look(): Stop | undefined {
      follow();
      return (chain && supersession(context, chain)) ?? revocation(context, placements);
    }
    // The log has been read up to the claim, so whatever was ordered before that keeps the work from starting.
    const ordered = look();
    if (ordered) return ordered;
    // Following the log can wait until the work has started.
    clock
      .sleep(0, signal)
      .then(() => watchFleet(context, signal, look))
      .then(
        (found) => stop(found ?? interruption(undefined)),
        (error) => {
          // The host's locks keep the units, so the work goes on.
          if (!isStoreLost(error))
            stop({ kind: "interrupted", reason: `the log could not be followed: ${messageOf(error)}` });
        },
      );
    try {
      const result = await work(signal);
      return signal.aborted ? (signal.reason as Stop) : result;
    } catch (error) {
      // The gate refuses a revoked claim, perhaps before the watch has seen it.
      const why = signal.aborted ? (signal.reason as Stop) : revocation(context, placements);
      if (why) return why;
      throw error;
    }
  });
}
