import type { Moment } from "@tenure/log";
import { parseMoment } from "@tenure/runtime/core";
import { type OpenOptions, openRuntime, type Runtime } from "@tenure/runtime/open";
import type { QueryFlags } from "./flags.ts";
import { say } from "./output.ts";

/** Opens the store for the length of one command. */
export async function withRuntime<A>(
  { store, foundingKey }: OpenOptions,
  work: (runtime: Runtime) => Promise<A>,
): Promise<A> {
  const runtime = await openRuntime({ store, foundingKey });
  try {
    if (runtime.fleet.outdated)
      say("A newer release has written to this store, so answers may be incomplete. Upgrade Tenure.");
    return await work(runtime);
  } finally {
    await runtime.close();
  }
}

/** The moment that `--at` names, if it was given. */
export const momentOf = ({ at }: QueryFlags): Moment | undefined =>
  at === undefined ? undefined : parseMoment(at, Date.now());
