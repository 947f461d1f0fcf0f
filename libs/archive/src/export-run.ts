import { islandAggregate } from "@tenure/claims";
import { type StoredRecord, streamName } from "@tenure/contracts";
import { runAggregate } from "@tenure/evals/runs";
import { type EventStore, parseEnvelope, rawStoreOf } from "@tenure/log";
import { type ClaimRow, childrenEverOf, liveClaims, TABLES } from "@tenure/projections";
import { type FoundRun, findRun, latestRecords, type ReadContext } from "@tenure/queries";
import { TRUST_STREAM } from "@tenure/trust";
import { taskAggregate } from "@tenure/workflow";
import type { Signing } from "./checkpoint.ts";
import { type Append, islandExcerpt, taskExcerpt, trustExcerpt } from "./excerpt.ts";
import { exportOf } from "./export.ts";
import { type Pages, recordsIn } from "./records.ts";

/** One signature covers an append, so an export holds all of it or none. */
async function* appendsIn(store: EventStore, stream: string): AsyncGenerator<Append> {
  let append: Append[number][] = [];
  for await (const records of recordsIn(store, [stream])) {
    for (const record of records) {
      const envelope = record.stream === stream ? parseEnvelope(record.text) : undefined;
      if (!envelope) continue;
      append = [...(envelope.index === 0 ? [] : append), envelope];
      if (append.length === envelope.count) yield append;
    }
  }
}

/** The claims that the run's cases name, and the islands that they were on. */
async function claimsOf(context: ReadContext, { stream }: FoundRun): Promise<[Set<string>, islands: Set<string>]> {
  const { state } = context;
  const claims = new Set<string>();
  for await (const records of latestRecords(context, stream))
    for (const { claim } of records) if (claim) claims.add(claim);
  await state.catchUp();
  const ended = [...claims].flatMap((keyPrefix) => state.rows({ table: TABLES.claims, keyPrefix }));
  const live = liveClaims(state).filter(({ claim }) => claims.has(claim.claim));
  return [claims, new Set([...ended.map(({ value }) => value as ClaimRow), ...live].map(({ island }) => island))];
}

/** What a run rests on, apart from its own stream. */
async function supportOf(context: ReadContext, run: FoundRun): Promise<Append> {
  const store = rawStoreOf(context.log);
  const [claims, islands] = await claimsOf(context, run);
  const children = childrenEverOf(context.state, { id: run.stream.id, task: run.task });
  const tasks = [run.stream.id, ...children.map(({ id }) => id)];
  const excerpts = await Promise.all([
    ...tasks.map((id) => taskExcerpt(appendsIn(store, streamName(taskAggregate, id)))),
    ...[...islands].map((id) => islandExcerpt(appendsIn(store, streamName(islandAggregate, id)), claims)),
  ]);
  const signers = new Set([context.log.key, ...excerpts.flat().map(({ author }) => author)]);
  const trust = await context.log.refreshTrust();
  return [...excerpts.flat(), ...(await trustExcerpt(appendsIn(store, TRUST_STREAM), trust, signers))];
}

/** One run, with its tasks, the claims under which its targets were served, and the keys that signed these. */
export async function* exportRun(context: ReadContext, typed: string, signer: Signing): AsyncGenerator<string> {
  const store = rawStoreOf(context.log);
  const run = await findRun(context, typed);
  const support = await supportOf(context, run);
  const places = new Set(support.map(({ stream, revision }) => `${stream} ${revision}`));
  const own = streamName(runAggregate, run.stream.id);
  // A run that is still going may later name claims that the support lacks.
  const end = run.stream.view.position;
  const isNeeded = ({ stream, revision, position }: StoredRecord): boolean =>
    stream === own ? position <= end : places.has(`${stream} ${revision}`);
  async function* pages(): Pages {
    const streams = new Set([own, ...support.map(({ stream }) => stream)]);
    for await (const records of recordsIn(store, [...streams])) yield records.filter(isNeeded);
  }
  yield* exportOf(pages(), store, signer, run.stream.id);
}
