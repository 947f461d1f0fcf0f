import { countsOf } from "@tenure/evals/runs";
import { latestOf, providerHistoriesOf, TroubleKind, UNIT_STATES } from "@tenure/projections";
import type { ReadContext } from "@tenure/queries";
import { liveRuns, status, stranded } from "@tenure/queries";
import type { Follower } from "./follower.ts";
import type { Served } from "./route.ts";

const OUTCOMES = ["passed", "failed", "errored", "skipped", "pending"] as const;

export const METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

type Sample = readonly [labels: Readonly<Record<string, string>>, value: number];

const quoted = (value: string): string => `"${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n")}"`;

function line(name: string, [labels, value]: Sample): string {
  const pairs = Object.entries(labels).map(([label, text]) => `${label}=${quoted(text)}`);
  return `tenure_${name}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}\n`;
}

/** In Prometheus's text format. */
export function gauge(name: string, help: string, samples: readonly Sample[] | number): string {
  const lines = typeof samples === "number" ? [line(name, [{}, samples])] : samples.map((sample) => line(name, sample));
  return `# HELP tenure_${name} ${help}\n# TYPE tenure_${name} gauge\n${lines.join("")}`;
}

export function followerMetrics(followers: readonly Follower[]): string {
  const each = (value: (follower: Follower) => number): Sample[] =>
    followers.map((follower) => [{ projection: follower.name }, value(follower)]);
  return [
    gauge(
      "projection_position",
      "How far the projection has read the log.",
      each(({ position }) => position),
    ),
    gauge(
      "projection_lag_seconds",
      "For how long it has been behind the log.",
      each(({ lagMs }) => Math.round(lagMs) / 1000),
    ),
    gauge(
      "projection_failed",
      "Whether its own code has stopped it.",
      each(({ hasFailed }) => Number(hasFailed)),
    ),
  ].join("");
}

async function fleetMetrics(context: ReadContext): Promise<string> {
  const [{ islands, waiting }, found] = await Promise.all([status(context), stranded(context)]);
  const claims = latestOf(found).stranded;
  const now = context.clock.now();
  const units = islands.flatMap(({ id, host, states }) =>
    UNIT_STATES.map(
      (state): Sample => [{ island: id, host, state }, states.filter((unit) => unit.state === state).length],
    ),
  );
  const byKind = Object.keys(TroubleKind.keys).map(
    (kind): Sample => [{ kind }, claims.filter((claim) => claim.kind === kind).length],
  );
  const longestWaitMs = waiting.reduce((most, { since }) => Math.max(most, now - Date.parse(since)), 0);
  return [
    gauge("units", "Units in each state.", units),
    gauge("queue_tasks", "Tasks that wait for units.", waiting.length),
    gauge("queue_longest_wait_seconds", "For how long the oldest of them has waited.", longestWaitMs / 1000),
    gauge("stranded_claims", "Claims that hold units for nothing.", byKind),
  ].join("");
}

/** Only the runs that are going, so that the number of series stays small. */
async function runMetrics(context: Served): Promise<string> {
  const [cases, limits, refusals]: [Sample[], Sample[], Sample[]] = [[], [], []];
  for (const { stream, plan } of await liveRuns(context)) {
    const [labels, counts] = [{ run: stream.id, suite: plan.name }, countsOf(stream.run)];
    for (const outcome of OUTCOMES) cases.push([{ ...labels, outcome }, counts[outcome]]);
    for (const { provider, refused, points } of providerHistoriesOf(stream.results.providers)) {
      limits.push(...points.slice(-1).map(({ limit }): Sample => [{ ...labels, provider }, limit]));
      refusals.push([{ ...labels, provider }, refused]);
    }
  }
  return [
    gauge("run_cases", "The cases of each run that is going, by outcome.", cases),
    gauge("provider_limit", "How many calls a run may have in flight to a provider.", limits),
    gauge("provider_refusals", "A provider's rate-limit refusals since the run began.", refusals),
  ].join("");
}

/** The figures of the projections that are ready. */
export async function logMetrics(context: Served, ready: readonly string[]): Promise<string> {
  const { length: altered } = context.verifier.altered;
  return [
    gauge("log_position", "The end of the log.", context.state.position),
    // A scrape starts no audit, so 0 would say more than is known.
    altered > 0 ? gauge("log_altered_records", "Those that an audit has found altered.", altered) : "",
    ready.includes("fleet") ? await fleetMetrics(context) : "",
    ready.includes("runs") ? await runMetrics(context) : "",
  ].join("");
}
