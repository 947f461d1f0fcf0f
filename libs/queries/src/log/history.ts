import { hostAggregate, islandAggregate } from "@tenure/claims";
import {
  type Accepted,
  type AnyAggregate,
  type AppendCheck,
  isAcceptedBy,
  type Moment,
  type Recorded,
  streamProjection,
} from "@tenure/contracts";
import { runAggregate } from "@tenure/evals/runs";
import type { View } from "@tenure/log";
import {
  eventsAbout,
  extentOf,
  fleetProjection,
  type HistoryEntry,
  historyEntryOf,
  journalProjection,
  resolveIdOrName,
  type Subject,
  wholeLog,
} from "@tenure/projections";
import { taskAggregate } from "@tenure/workflow";
import type { ReadContext } from "../context.ts";
import { fleetAt, wholly } from "../fleet/at.ts";

const positionOf = ({ records }: AppendCheck): number => records[0]?.position ?? 0;

async function* inLogOrder(
  some: AsyncGenerator<AppendCheck>,
  others: AsyncGenerator<AppendCheck>,
): AsyncGenerator<AppendCheck> {
  let other = await others.next();
  for await (const check of some) {
    for (; !other.done && positionOf(other.value) < positionOf(check); other = await others.next()) yield other.value;
    yield check;
  }
  if (!other.done) yield other.value;
  yield* others;
}

/** Reads an island's or a host's own stream, or the fleet from where a claim or a task began to where it ended. */
async function checksAround(
  { log }: ReadContext,
  fleet: View,
  subject: Subject,
  at?: Moment,
): Promise<AsyncGenerator<AppendCheck>> {
  const ofStream = (aggregate: AnyAggregate): AsyncGenerator<AppendCheck> =>
    log.replay(streamProjection(aggregate, subject.id)).advance(at);
  if (subject.kind === "island") return ofStream(islandAggregate);
  if (subject.kind === "host") return ofStream(hostAggregate);
  const [first, last] = extentOf(fleet, subject);
  const ofFleet = (await log.view(fleetProjection, { position: first - 1 })).advance({ position: last });
  const isRun = subject.kind === "task" && subject.task.spec.kind === "eval";
  return isRun ? inLogOrder(ofFleet, ofStream(runAggregate)) : ofFleet;
}

/** A view of the whole log, from the nearest snapshot before `since`. */
async function logBefore({ log }: ReadContext, since: Moment | undefined): Promise<View> {
  if (!since) return log.replay(wholeLog);
  return log.snapshot(journalProjection, "time" in since ? { time: since.time - 1 } : { position: since.position - 1 });
}

interface HistoryFilter {
  readonly since?: Moment | undefined;
  /** Names. Besides what these users signed, it lets through what others wrote about their tasks. */
  readonly users?: readonly string[] | undefined;
}

function passes({ since, users }: HistoryFilter, append: Accepted, event: Recorded): boolean {
  if (since && ("time" in since ? event.recordedAt < since.time : event.position < since.position)) return false;
  const submitter = isAcceptedBy(taskAggregate, append) ? append.after?.submitter.name : undefined;
  return !users || users.some((name) => name === event.author.name || name === submitter);
}

/** The accepted events, oldest first: all of them, or those about one task, claim, island or host. */
export async function* history(
  context: ReadContext,
  id?: string,
  asked?: Moment,
  filter: HistoryFilter = {},
): AsyncGenerator<HistoryEntry> {
  const at = asked && wholly(asked);
  const { log } = context;
  const fleet = await fleetAt(context, at);
  const subject =
    id === undefined ? undefined : resolveIdOrName(fleet, log.key, id, ["task", "claim", "island", "host"]);
  const checks = subject
    ? await checksAround(context, fleet, subject, at)
    : (await logBefore(context, filter.since)).advance(at);
  for await (const check of checks) {
    if (check.kind !== "accepted") continue;
    yield* (subject ? eventsAbout(subject, check) : check.events)
      .filter((event) => passes(filter, check, event))
      .map(historyEntryOf);
  }
}
