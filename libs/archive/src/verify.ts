import type { Position, StoredRecord } from "@tenure/contracts";
import { shortId, streamName } from "@tenure/contracts";
import type { EventStore, LogReader } from "@tenure/log";
import {
  type Content,
  ContentReader,
  orThrow,
  rawStoreOf,
  type SeenRecord,
  Witness,
  wentBack,
  withinContentLimit,
} from "@tenure/log";
import type { Alterations } from "@tenure/projections";
import { TRUST_STREAM, type Trust } from "@tenure/trust";
import { Auditor, type Place } from "./auditor.ts";
import { type Checkpoint, isAuthentic } from "./checkpoint.ts";
import { CheckpointWatch } from "./checkpoint-watch.ts";
import { ContentLines } from "./content.ts";
import { EvidenceGatherer, type RunEvidence } from "./evidence.ts";
import { entriesIn } from "./export-file.ts";
import { Frame } from "./frame.ts";
import { recordsIn } from "./records.ts";
import type { Attestation, AuditReport, Gap, KeyHolder } from "./report.ts";
import { withSignatureChecks } from "./signatures.ts";

export interface Onlookers {
  readonly alterations?: Alterations | undefined;
  /** Awaited before each record of a store. */
  readonly pause?: ((position: Position) => Promise<void>) | undefined;
}

interface VerifyOptions extends Onlookers {
  readonly checkpoints?: readonly Checkpoint[] | undefined;
  /** The key that must have signed the export and the checkpoints. Without it, any may, and the report names it. */
  readonly signer?: string | undefined;
  /** What this machine has seen, which a store must still have. */
  readonly seen?: SeenRecord | undefined;
}

/** What a source knows of itself once it has been read. */
interface Ending {
  readonly run?: string | undefined;
  readonly exported?: Checkpoint | undefined;
  readonly evidence?: RunEvidence | undefined;
}

type Source = (take: (record: StoredRecord & Place, content?: Content) => void, auditor: Auditor) => Promise<Ending>;

const holderOf = (trust: Trust, key: string): KeyHolder => ({
  key,
  name: trust.keys.get(key)?.enrolments.at(-1)?.name ?? null,
});

const attestationOf = (trust: Trust, { key, time, records }: Checkpoint): Attestation => ({
  ...holderOf(trust, key),
  time,
  records,
});

const gapsIn = ({ recoveries }: Trust): Gap[] =>
  recoveries.map(({ position, at, by, reason, epochFloor, holes, lost }) => ({
    position: String(position),
    time: new Date(at).toISOString(),
    user: by,
    reason,
    epochFloor,
    holes: holes.map(({ stream, from, to }) => ({ stream, from, to })),
    lostUntil: lost && new Date(lost.recordedAt).toISOString(),
  }));

async function watchesOn(auditor: Auditor, checkpoints: readonly Checkpoint[]): Promise<CheckpointWatch[]> {
  const watches: CheckpointWatch[] = [];
  for (const checkpoint of checkpoints) {
    const message = `The checkpoint of ${checkpoint.time} was changed after it was signed. Use it as it was written.`;
    if (await isAuthentic(checkpoint)) watches.push(new CheckpointWatch(checkpoint, auditor));
    else auditor.report({ code: "bad-checkpoint", message });
  }
  return watches;
}

async function audit(read: Source, { checkpoints = [], signer, alterations }: VerifyOptions): Promise<AuditReport> {
  const auditor = new Auditor();
  auditor.alterations = alterations;
  try {
    const watches = await watchesOn(auditor, checkpoints);
    const { run, exported, evidence } = await read((record, content) => {
      const hash = auditor.take(record, content);
      for (const watch of watches) watch.take(record, hash);
    }, auditor);
    auditor.finish();
    for (const watch of watches) watch.finish(run);
    for (const { key, time } of [...checkpoints, ...(exported ? [exported] : [])]) {
      const message = `What is dated ${time} was signed by key ${shortId(key)}, and not by the key that you named.`;
      if (key !== (signer ?? key)) auditor.report({ code: "other-signer", message });
    }
    const { trust, problems, problemCount, digest } = auditor;
    return {
      ok: problemCount === 0,
      events: digest.records,
      problems,
      problemCount,
      streams: auditor.streams,
      claims: auditor.exclusion.commits,
      store: trust.founding?.store,
      founder: trust.founding && holderOf(trust, trust.founding.key),
      exported: exported && attestationOf(trust, exported),
      run: problemCount === 0 ? evidence : undefined,
      gaps: trust.recoveries.length > 0 ? gapsIn(trust) : undefined,
      checkpoints: watches.map(({ checkpoint }) => attestationOf(trust, checkpoint)),
    };
  } finally {
    auditor.close();
  }
}

/** Content of this size is read and hashed in a few milliseconds. */
const BYTES_BETWEEN_PAUSES = 128 * 1024;

async function takeWithContent(
  store: EventStore,
  page: readonly StoredRecord[],
  take: (record: StoredRecord, content?: Content) => void,
  { pause }: Onlookers,
): Promise<void> {
  for (let rest = page; rest.length > 0; ) {
    const records = withinContentLimit(rest, pause && BYTES_BETWEEN_PAUSES);
    const contents = await new ContentReader(store).read(records);
    for (const record of records) {
      if (pause) await pause(record.position);
      take(record, contents.get(record));
    }
    rest = rest.slice(records.length);
  }
}

/** Checks each hash, signature, permission and transition, and that no unit was ever held twice. */
export const verifyStore = (store: EventStore, options: VerifyOptions = {}): Promise<AuditReport> =>
  audit(async (take, auditor) => {
    // An audit that pauses is in the background, and leaves the other cores alone.
    if (options.pause) for await (const page of recordsIn(store)) await takeWithContent(store, page, take, options);
    else {
      for await (const [page, isSignedBy] of withSignatureChecks(recordsIn(store))) {
        auditor.isSignedBy = isSignedBy;
        await takeWithContent(store, page, take, options);
      }
    }
    const witness = new Witness(store, options.seen, () => auditor.trust);
    await witness.check();
    if (witness.loss) {
      const { stream, revision } = witness.loss;
      auditor.report({ code: "lost", message: wentBack(store.location).message, stream, revision });
    }
    return {};
  }, options);

export const verifyLog = (log: LogReader, onlookers?: Onlookers): Promise<AuditReport> =>
  verifyStore(rawStoreOf(log), onlookers);

const TASK_CATEGORIES = ["task", "run", "output"];
const ONE_PAGE = { direction: "forwards", limit: 1024 } as const;

/** A quick audit of one task. It leaves out any stream that is longer than a page. */
export const verifyTask = (log: LogReader, id: string, onlookers: Onlookers): Promise<AuditReport> =>
  audit(async (take) => {
    const store = rawStoreOf(log);
    const streams = [TRUST_STREAM, ...TASK_CATEGORIES.map((category) => streamName({ category }, id))];
    const pages = await Promise.all(streams.map((stream) => orThrow(store.readStream(stream, ONE_PAGE))));
    const records = pages.flatMap(({ records, end }) => (end ? records : [])).sort((a, b) => a.position - b.position);
    // The erasure that accounts for missing content may be in a stream that was not read.
    const takeHeld = (record: StoredRecord, content?: Content): void =>
      take(record, content?.status === "missing" ? undefined : content);
    if (pages[0]?.end) await takeWithContent(store, records, takeHeld, onlookers);
    return {};
  }, onlookers);

/** The same for an export, with no store and no key. */
export function verifyFile(path: string, options: VerifyOptions = {}): Promise<AuditReport> {
  const lines = new ContentLines();
  return audit(async (take, auditor) => {
    const frame = new Frame((problem) => auditor.report(problem));
    let gatherer: EvidenceGatherer | undefined;
    auditor.onAccepted = (append) => gatherer?.take(append);
    for await (const entries of entriesIn(path)) {
      for (const entry of entries) {
        frame.take(entry);
        if (entry.kind === "header" && entry.run !== undefined) {
          gatherer = new EvidenceGatherer(entry.run, auditor);
          auditor.takesExcerpts = true;
        }
        if (entry.kind === "content") lines.add(entry.piece);
        if (entry.kind !== "record") continue;
        const record = { ...entry.record, line: entry.line };
        take(record, lines.citedBy(record));
      }
    }
    return { run: frame.run, evidence: gatherer?.finish(), exported: await frame.finish(auditor.digest) };
  }, options).finally(() => lines.close());
}
