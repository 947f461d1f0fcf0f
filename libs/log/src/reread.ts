import { type ContentStatus, type DomainEvent, type Projection, TenureError } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import { decodeStored } from "./content.ts";
import type { ContentReader } from "./content-reader.ts";
import { hashOf, parseEnvelope } from "./envelope.ts";
import { type Fingerprints, isRemembered } from "./fingerprints.ts";
import { aggregateFor } from "./projection.ts";
import { type EventStore, orThrow } from "./store.ts";

export const isLost = (status: ContentStatus | undefined): boolean => status === "missing" || status === "corrupt";

export const changedError = (stream: string): TenureError =>
  new TenureError(
    "failed",
    `A record of ${stream} was changed or removed after it was signed. \`tenure audit verify\` names it. Restore the store from a backup.`,
  );

/** Reads an event that was verified before, and checks it only against its fingerprint from then. */
export async function reread(
  source: { readonly store: EventStore; readonly content: ContentReader },
  { stream = "", aggregates }: Projection,
  fingerprints: Fingerprints,
  revision: number,
): Promise<DomainEvent> {
  const query = { direction: "forwards", from: revision, limit: 1 } as const;
  const { records } = await orThrow(source.store.readStream(stream, query));
  const { text = "" } = records[0] ?? {};
  const envelope = isRemembered(fingerprints, revision, hashOf(text)) && parseEnvelope(text);
  const codecs = aggregateFor(aggregates, stream)?.events ?? {};
  const [content] = (await source.content.read(records)).values();
  const event = envelope && decodeStored(codecs, envelope, content);
  if (!event || E.isLeft(event) || isLost(content?.status)) throw changedError(stream);
  return event.right;
}
