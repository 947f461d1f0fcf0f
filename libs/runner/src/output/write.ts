import type { Context } from "@tenure/commands";
import type { OnChunk, Output, OutputFiles } from "@tenure/host";
import { sourceOf, taskAggregate } from "@tenure/workflow";
import { SecretFilter } from "./masked.ts";
import { SharedOutput } from "./shared.ts";

/** Where a job's output goes: to each of these that is given. */
export interface Destinations {
  readonly files?: OutputFiles | undefined;
  /** The terminal, say. The job waits for it. */
  readonly echo?: OnChunk | undefined;
  /** For a remote or detached job: `output-<task>`. */
  readonly shared?: boolean | undefined;
  /** Goes first into what is kept, and not to `echo`. */
  readonly title?: string | undefined;
  /** The job's. They are masked in what is kept, since whoever shows that later may not know them. */
  readonly secrets?: readonly string[] | undefined;
}

/** Keeps some more secrets out of what is kept. */
export const hiding = (destinations: Destinations, secrets: readonly string[]): Destinations => ({
  ...destinations,
  secrets: [...new Set([...(destinations.secrets ?? []), ...secrets])],
});

export interface TaskOutput extends Output {
  readonly secrets: readonly string[];
  /** Takes what a job on another host printed, which is in `output-<task>` already. */
  onRelayed(chunk: Uint8Array): void;
}

export function masking(secrets: readonly string[], output: Output): Output {
  const filter = new SecretFilter(secrets);
  const pass = (bytes: Uint8Array): unknown => bytes.length > 0 && output.onChunk(bytes);
  return {
    onChunk: (chunk) => pass(filter.take(chunk)),
    close() {
      pass(filter.end());
      return output.close();
    },
  };
}

/** Opens the output of a live task. Close it before the step's end is recorded, so that a follower misses nothing. */
export function openOutput(context: Context, task: string, destinations: Destinations): TaskOutput {
  const { files, echo, shared, title, secrets = [] } = destinations;
  const source = sourceOf(context.state.peek(taskAggregate, task));
  const file = files && masking(secrets, files.open(task, source.term, source.attempt));
  const stream = shared ? masking(secrets, new SharedOutput(context, task, source)) : undefined;
  if (title) for (const kept of [file, stream]) kept?.onChunk(Buffer.from(title));
  const onRelayed: OnChunk = (chunk) => {
    file?.onChunk(chunk);
    return echo?.(chunk);
  };
  return {
    secrets,
    onRelayed,
    onChunk: (chunk) => {
      stream?.onChunk(chunk);
      return onRelayed(chunk);
    },
    close: async () => {
      await Promise.all([file?.close(), stream?.close()]);
    },
  };
}

/** Runs `work` with the task's output open. */
export async function withOutput<A>(
  context: Context,
  task: string,
  destinations: Destinations,
  work: (output: TaskOutput) => Promise<A>,
): Promise<A> {
  const output = openOutput(context, task, destinations);
  try {
    return await work(output);
  } finally {
    await output.close();
  }
}
