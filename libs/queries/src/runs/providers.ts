import type { Moment } from "@tenure/contracts";
import {
  type ProviderHistory,
  providerHistoriesOf,
  type ReplicaHistory,
  replicaHistoriesOf,
} from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { findRun } from "./find.ts";

export const providerHistories = async (context: ReadContext, run: string, at?: Moment): Promise<ProviderHistory[]> =>
  providerHistoriesOf((await findRun(context, run, at)).stream.results.providers);

export async function replicaHistories(context: ReadContext, run: string, at?: Moment): Promise<ReplicaHistory[]> {
  const { stream, status, observed } = await findRun(context, run, at);
  return replicaHistoriesOf(stream.results.replicas, status === "running" && !observed);
}
