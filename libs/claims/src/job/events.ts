import {
  Amount,
  CommandLine,
  ContentText,
  Count,
  content,
  type EventOf,
  FolderIdentity,
  Id,
  oneOf,
  Placement,
  ProcessRef,
  Sealed,
  Shell,
  struct,
} from "@tenure/contracts";

import * as t from "io-ts";

/** A claim's holder asks the worker on the island's host to run a command under the claim. */
export const JobOrder = struct(
  {
    /** Every member of the gang, or just the one placement. The job is for the one at `rank`. */
    members: t.readonlyArray(Placement),
    rank: Count,
    /** The only key that may take the job and say how it ended. */
    workerKey: t.string,
    command: CommandLine,
    cwd: t.string,
    /** Tenure's own variables, such as the task's id. */
    facts: content(t.record(t.string, t.string), {}),
  },
  {
    /** Whose content it is. */
    task: Id,
    graceMs: Amount,
    /** Where the gang meets. The worker of rank 0 chooses it, and gives it as the `port` of `JobTaken`. */
    meetingPort: Count,
    /** The worker finds a free port on its host, and puts it wherever the command says `{{port}}`. */
    listens: t.boolean,
    /**
     * The worker relays to that port, or to `serverPort`, the calls that come over TLS with a key. That comes from an X25519
     * exchange of this `publicKey` and the one in `JobTaken`, whose `port` is then the relay's.
     */
    relay: struct({ publicKey: t.string }, { serverPort: Count }),
    /** For the worker: what the masks in the other fields stand for, and the secret variables that the command names. */
    sealed: content(Sealed),
    /** The submitter's shell, once the seal is opened. It is never stored here. */
    shell: Shell,
    /** `cwd` as the holder saw it. */
    folder: FolderIdentity,
  },
);
export type JobOrder = t.TypeOf<typeof JobOrder>;

/** Those that a job takes as a message, such as "save a checkpoint". A job is ended by a stop. */
export const JobSignal = oneOf("SIGUSR1", "SIGUSR2");
export type JobSignal = t.TypeOf<typeof JobSignal>;

export const JobEnd = t.union([
  struct({ kind: t.literal("exited"), code: t.number }, { outOfMemory: t.boolean }),
  struct({ kind: t.literal("signalled"), signal: t.string }, { reason: ContentText, outOfMemory: t.boolean }),
  t.type({ kind: t.literal("unstarted"), reason: ContentText }),
]);
export type JobEnd = t.TypeOf<typeof JobEnd>;

export const jobEvents = {
  JobOrdered: JobOrder,
  /** Comes before the start, so that a job runs at most once however often its worker restarts. */
  JobTaken: struct({ worker: ProcessRef }, { port: Count, publicKey: t.string }),
  JobSignalled: t.type({ signal: JobSignal }),
  /** Ends a job that has not been taken. Any other, its worker stops. */
  JobStopAsked: t.type({ reason: ContentText }),
  JobEnded: t.type({ end: JobEnd }),
};
export type JobEvent = EventOf<typeof jobEvents>;
