import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { islandAggregate } from "@tenure/claims";
import { categoryOf, HIGHEST_LEVEL, idOf } from "@tenure/contracts";
import { runAggregate } from "@tenure/evals/runs";
import {
  citationFor,
  contentRecords,
  contentStream,
  contentText,
  hashOf,
  orThrow,
  seal,
  signerOf,
  splitEvent,
} from "@tenure/log";
import { loadSecret } from "@tenure/sdk/open";
import { openSqliteStore } from "@tenure/store-sqlite";
import { taskAggregate } from "@tenure/workflow";
import type { Home } from "./command.ts";

const WITH_CONTENT = { task: taskAggregate, island: islandAggregate, run: runAggregate };

/** Adds streams of signed events to a store, at any dates. It checks no rule, so that it is quick. */
export async function openDirectWriter({ env }: Home, time: number) {
  const store = await orThrow(openSqliteStore(join(env.TENURE_HOME, "log.db")));
  const owner = signerOf(loadSecret(env.TENURE_HOME));
  const tips = new Map<string, { revision: number; hash: string }>();
  const pending: Promise<unknown>[] = [];
  const tipOf = (stream: string) => tips.get(stream) ?? { revision: -1, hash: "" };
  const { records: trust } = await orThrow(store.readStream("trust", { direction: "forwards", limit: 1 }));
  let [storeId, level] = [trust[0]?.id, trust.length > 0 ? HIGHEST_LEVEL : 1];

  function put(stream: string, records): void {
    const { revision } = tipOf(stream);
    const dated = records.map((record) => ({ ...record, recordedAt: writer.time }));
    tips.set(stream, { revision: revision + records.length, hash: hashOf(records.at(-1).text) });
    pending.push(orThrow(store.append(stream, revision, dated)));
  }

  function citing(stream: string, whole) {
    const aggregate = level > 1 && WITH_CONTENT[categoryOf(stream)];
    const { event, content } = aggregate ? splitEvent(aggregate, idOf(stream), undefined, whole) : { event: whole };
    if (!content) return event;
    const text = contentText(randomUUID(), JSON.stringify(content.fields));
    const records = contentRecords(text, randomUUID);
    const cites = citationFor(content.task, tipOf(contentStream(content.task)).revision + 1, records.length, text);
    put(contentStream(content.task), records);
    return { ...event, data: { ...event.data, cites } };
  }

  const writer = {
    time,
    owner,
    /** Each event is a type and its data. */
    append(identity, stream: string, ...events): void {
      const cited = events.map(([type, data]) => citing(stream, { type, data }));
      const sealing = { store: storeId, stream, tip: tipOf(stream), level, identity, newId: randomUUID };
      const records = seal(cited, { ...sealing, time: writer.time });
      storeId ??= records[0].id;
      level = cited.find(({ type }) => type === "LevelRaised")?.data.to ?? level;
      put(stream, records);
    },
    flush: () => Promise.all(pending.splice(0)),
    close: () => writer.flush().then(store.close),
  };
  return writer;
}
