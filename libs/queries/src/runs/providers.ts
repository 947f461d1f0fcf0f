import type { Moment } from "@tenure/contracts";
import { type ProviderHistory, providerHistoriesOf } from "@tenure/projections";
import type { ReadContext } from "../context.ts";
import { findRun } from "./find.ts";

export const providerHistories = async (context: ReadContext, run: string, at?: Moment): Promise<ProviderHistory[]> =>
  providerHistoriesOf((await findRun(context, run, at)).stream.results.providers);
