import type { AsOf, Period } from "./as-of.ts";
import type { FleetHistory } from "./history.ts";
import { allSpans, groupBy, spansOf } from "./spans.ts";
import { userOf } from "./trouble.ts";

/** `uncertain` is the part of a stranded stretch in which the holder may still have been alive. */
export type HeldState = "busy" | "idle" | "stranded" | "uncertain";

/** So many units in one state. A tuple, because a month of them is read from the cache at once. */
type Stretch = readonly [state: HeldState, from: number, to: number, units: number];

/** How one claim held its units in a period. It holds nobody's text, so it outlasts an erasure. */
export interface Charge extends Period {
  readonly claim: string;
  /** Empty if it has none. */
  readonly task: string;
  readonly user: string;
  readonly island: string;
  readonly kind: string;
  readonly stretches: readonly Stretch[];
}

/** A charge for each claim in the history. */
export function chargesOf(history: FleetHistory, asOf: AsOf, period: Period): Charge[] {
  const byClaim = groupBy(allSpans(spansOf(history, asOf, period)), ({ claim = "" }) => claim);
  return Array.from(history.lifetimes, ([claim, lifetime]) => {
    const alike = groupBy(byClaim.get(claim) ?? [], (span) => `${span.state} ${span.from} ${span.to}`);
    const stretches = [...alike.values()].flatMap(([{ state, from, to, surelyFrom = from }, ...others]): Stretch[] => {
      const whole: Stretch = [state as HeldState, from, to, others.length + 1];
      return surelyFrom > from ? [whole, ["uncertain", from, Math.min(surelyFrom, to), whole[3]]] : [whole];
    });
    const { island, kind, from, end } = lifetime;
    const [task, user] = [lifetime.claim.task ?? "", userOf(lifetime)];
    return { claim, task, user, island, kind, from, to: end?.recordedAt ?? period.to, stretches };
  });
}

/** The part of a charge that falls in a period, if any does. */
export function chargeWithin(charge: Charge, period: Period): Charge[] {
  if (charge.from >= period.from && charge.to <= period.to && charge.to > period.from) return [charge];
  if (charge.to <= period.from || charge.from > period.to) return [];
  const stretches = charge.stretches
    .map(([state, from, to, units]): Stretch => [state, Math.max(from, period.from), Math.min(to, period.to), units])
    .filter(([, from, to]) => from < to);
  return [{ ...charge, to: Math.min(charge.to, period.to), stretches }];
}
