import { Amount } from "@tenure/contracts";
import * as t from "io-ts";

/** One case's part in a benchmark's own metrics, by name: such as 2 instructions followed of 3. */
export const Metrics = t.record(t.string, t.type({ numerator: Amount, denominator: Amount }));
export type Metrics = t.TypeOf<typeof Metrics>;

/** Pools the cases: a metric is the sum of its numerators over the sum of its denominators. */
export type MetricSums = Map<string, Metrics[string]>;

export function addMetrics(sums: MetricSums, metrics: Metrics = {}): void {
  for (const [name, part] of Object.entries(metrics)) {
    const { numerator = 0, denominator = 0 } = sums.get(name) ?? {};
    sums.set(name, { numerator: numerator + part.numerator, denominator: denominator + part.denominator });
  }
}

/** A case that failed with no response, such as one whose prompt was too long, is a miss in every metric. */
export const ratiosOf = (sums: MetricSums, unanswered: number): (readonly [name: string, ratio: number])[] =>
  [...sums]
    .filter(([, { denominator }]) => denominator > 0)
    .map(([name, { numerator, denominator }]) => [name, numerator / (denominator + unanswered)]);
