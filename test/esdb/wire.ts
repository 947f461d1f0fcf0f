import shared from "@eventstore/db-client/generated/shared_pb.js";
import streams, { type AppendReq } from "@eventstore/db-client/generated/streams_pb.js";
import { Metadata, status } from "@grpc/grpc-js";
import type { LoggedEvent, Write } from "./event-log.ts";

const { Empty, StreamIdentifier, UUID } = shared;
const { AppendResp, ReadResp } = streams;

/** A gRPC status, worded as the server words it. */
export class RpcError extends Error {
  readonly code: status;
  readonly metadata: Metadata;

  constructor(code: status, message: string, trailers: Record<string, string> = {}) {
    super(message);
    this.code = code;
    this.metadata = new Metadata();
    for (const [key, value] of Object.entries(trailers)) this.metadata.set(key, value);
  }
}

export const errors = {
  notLeader: (port: number) =>
    new RpcError(status.NOT_FOUND, "Leader info available", {
      exception: "not-leader",
      "leader-endpoint-host": "127.0.0.1",
      "leader-endpoint-port": String(port),
    }),
  notReady: () => new RpcError(status.UNAVAILABLE, "Server Is Not Ready"),
  commitTimeout: () => new RpcError(status.ABORTED, "Operation timed out: Commit phase timeout."),
  unauthenticated: () => new RpcError(status.UNAUTHENTICATED, "Received HTTP status code 401"),
  accessDenied: () => new RpcError(status.PERMISSION_DENIED, "Access Denied", { exception: "access-denied" }),
  invalidPosition: () => new RpcError(status.UNKNOWN, "Unexpected FilteredReadAllResult: InvalidPosition"),
  deleted: (stream: string) =>
    new RpcError(status.FAILED_PRECONDITION, `Event stream '${stream}' is deleted.`, {
      exception: "stream-deleted",
      "stream-name": stream,
    }),
  tooLarge: (limit: number) =>
    new RpcError(status.INVALID_ARGUMENT, `Maximum Append Size of ${limit} Exceeded.`, {
      exception: "maximum-append-size-exceeded",
      "maximum-append-size": String(limit),
    }),
};

const identifier = (stream: string) => new StreamIdentifier().setStreamName(Buffer.from(stream));

export const nameOf = (id: InstanceType<typeof StreamIdentifier> | undefined): string =>
  Buffer.from(id?.getStreamName_asU8() ?? []).toString();

export function writeOf([header, ...messages]: readonly AppendReq[]): Write {
  const options = header?.getOptions();
  return {
    stream: nameOf(options?.getStreamIdentifier()),
    expected: options?.hasRevision() ? Number(options.getRevision()) : options?.hasNoStream() ? -1 : "any",
    events: messages
      .flatMap((message) => message.getProposedMessage() ?? [])
      .map((event) => ({
        id: event.getId()?.getString().toLowerCase() ?? "",
        type: event.getMetadataMap().get("type") ?? "",
        contentType: event.getMetadataMap().get("content-type") ?? "",
        data: event.getData_asU8(),
        metadata: event.getCustomMetadata_asU8(),
      })),
  };
}

export function success({ revision, position }: LoggedEvent, withPosition = true) {
  const at = new AppendResp.Position().setCommitPosition(String(position)).setPreparePosition(String(position));
  const reply = new AppendResp.Success().setCurrentRevision(String(revision));
  return new AppendResp().setSuccess(withPosition ? reply.setPosition(at) : reply.setNoPosition(new Empty()));
}

export function wrongRevision(actual: number) {
  const reply = new AppendResp.WrongExpectedVersion();
  return new AppendResp().setWrongExpectedVersion(
    actual < 0 ? reply.setCurrentNoStream(new Empty()) : reply.setCurrentRevision(String(actual)),
  );
}

export function eventResponse(event: LoggedEvent) {
  const position = String(event.position);
  const recorded = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new UUID().setString(event.id))
    .setStreamIdentifier(identifier(event.stream))
    .setStreamRevision(String(event.revision))
    .setCommitPosition(position)
    .setPreparePosition(position)
    .setData(event.data)
    .setCustomMetadata(event.metadata);
  const metadata = recorded.getMetadataMap();
  metadata.set("type", event.type);
  metadata.set("content-type", event.contentType);
  metadata.set("created", `${event.created}0000`);
  return new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(recorded).setCommitPosition(position));
}

export const notFound = (stream: string) =>
  new ReadResp().setStreamNotFound(new ReadResp.StreamNotFound().setStreamIdentifier(identifier(stream)));

export const confirmation = () => new ReadResp().setConfirmation(new ReadResp.SubscriptionConfirmation());

export const caughtUp = () => new ReadResp().setCaughtUp(new ReadResp.CaughtUp());

export const checkpoint = (position: number) =>
  new ReadResp().setCheckpoint(
    new ReadResp.Checkpoint().setCommitPosition(String(position)).setPreparePosition(String(position)),
  );
