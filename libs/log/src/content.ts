import {
  Citation,
  type ContentFields,
  type ContentStatus,
  type DomainEvent,
  decodeEvent,
  type EventCodecs,
  joinContent,
  type NewRecord,
  type Refusal,
  type StoredRecord,
} from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import * as J from "fp-ts/lib/Json.js";
import * as t from "io-ts";
import { type Envelope, envelopeOf, hashOf } from "./envelope.ts";

// How content is stored: as unsigned records in `content-<task>`, which a signed event cites by their hash.

export const CONTENT_CATEGORY = "content";

export const contentStream = (task: string): string => `${CONTENT_CATEGORY}-${task}`;

export const CONTENT_TYPE = "Content";

/** Ends an erased stream. Without a last record, SQLite would reuse revisions, and a scavenge would keep some text. */
export const MARKER_TYPE = "ContentRemoved";

/** In characters. Escaped once more on its way into a store, one takes at most three bytes. */
const RECORD_LENGTH = 300_000;

export interface Content {
  readonly status: ContentStatus;
  readonly fields?: ContentFields;
}

const Stored = t.type({ salt: t.string, fields: t.UnknownRecord });
const Citing = t.type({ cites: Citation });

/** The salt keeps anyone from confirming a guess at erased text by its hash. `fields` is JSON. */
export const contentText = (salt: string, fields: string): string => `{"salt":"${salt}","fields":${fields}}`;

export function contentRecords(text: string, newId: () => string): NewRecord[] {
  const records: NewRecord[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + RECORD_LENGTH;
    // Half of a surrogate pair is not valid UTF-8.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end--;
    records.push({ id: newId(), type: CONTENT_TYPE, text: text.slice(start, end), signature: "" });
  }
  return records;
}

export const citationFor = (task: string, revision: number, count: number, text: string): Citation => ({
  task,
  revision,
  count,
  size: Buffer.byteLength(text),
  sha256: hashOf(text),
});

/** What a record says that it cites. Nothing has been verified. */
export function citationIn(record: StoredRecord): Citation | undefined {
  const data = envelopeOf(record)?.data;
  return Citing.is(data) ? data.cites : undefined;
}

export const sizeWithContent = (record: StoredRecord): number => record.text.length + (citationIn(record)?.size ?? 0);

/** A stored event, with its content put back and its citation left out. */
export function decodeStored(
  codecs: EventCodecs,
  envelope: Envelope,
  content?: Content,
): E.Either<Refusal, DomainEvent> {
  if (!Citing.is(envelope.data)) return decodeEvent(codecs, envelope, envelope.schema);
  const { cites: _, ...data } = envelope.data;
  const event = decodeEvent(codecs, { type: envelope.type, data }, envelope.schema);
  const codec = codecs[envelope.type];
  if (E.isLeft(event) || !codec || !content?.fields) return event;
  return E.right({ type: envelope.type, data: joinContent(codec, event.right.data, content.fields) });
}

export function parseContent(text: string): Content {
  const stored: unknown = E.toUnion(J.parse(text));
  return Stored.is(stored) ? { status: "present", fields: stored.fields } : { status: "corrupt" };
}

/** Checks cited content against its hash. `textAt` gives the text of a revision of the task's content stream. */
export function checkContent(citation: Citation, textAt: (revision: number) => string | undefined): Content {
  let text = "";
  for (let revision = citation.revision; revision < citation.revision + citation.count; revision++) {
    const piece = textAt(revision);
    if (piece === undefined) return { status: "missing" };
    text += piece;
  }
  return hashOf(text) === citation.sha256 ? parseContent(text) : { status: "corrupt" };
}
