import { type ErrorKind, messageOf, struct, TenureError } from "@tenure/contracts";
import { StoreError } from "@tenure/log";
import { UnknownId } from "@tenure/projections";
import * as t from "io-ts";

/** The body of every answer that is not a success. */
export const Failure = struct(
  { error: t.string },
  {
    /** Where the task or run that was asked about begins, if that is after `at`. */
    begins: t.type({ position: t.string, time: t.string }),
    /** The browser had signed in with an earlier token. */
    tokenChanged: t.boolean,
  },
);
export type Failure = t.TypeOf<typeof Failure>;

/** A refusal that only HTTP has a word for. */
export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
    readonly details: Omit<Failure, "error"> = {},
  ) {
    super(message);
  }
}

const STATUS_OF: Record<ErrorKind, number> = { input: 400, failed: 409, incomplete: 503 };

export function statusOf(thrown: unknown): number {
  if (thrown instanceof UnknownId) return 404;
  if (thrown instanceof StoreError) return 503;
  if (thrown instanceof TenureError) return STATUS_OF[thrown.kind];
  // Fastify's own refusals have a status code too.
  return (thrown as Partial<HttpError> | undefined)?.statusCode ?? 500;
}

export const failureOf = (thrown: unknown): Failure => ({
  error: statusOf(thrown) === 500 ? `${messageOf(thrown)}. This is a fault in Tenure.` : messageOf(thrown),
  ...(thrown instanceof HttpError && thrown.details),
});
