import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { StandIn, type StandInOptions } from "./stand-in.ts";

export type { ClientLink } from "./client-link.ts";
export type { StandIn } from "./stand-in.ts";

/** A stand-in cluster that lasts until the current test ends. For tests that inject faults. */
export async function startStandIn(options?: StandInOptions): Promise<StandIn> {
  const standIn = await StandIn.start(options);
  onTestFinished(() => standIn.close());
  return standIn;
}

/**
 * The URL of an empty store for the current test: under a new stream prefix on the server
 * that `TENURE_TEST_ESDB` names, or else on a stand-in. Nothing on a real server is ever deleted.
 */
export async function freshStoreUrl(): Promise<string> {
  const server = process.env.TENURE_TEST_ESDB || (await startStandIn()).url;
  return `${server}${server.includes("?") ? "&" : "?"}streamPrefix=test_${randomUUID().replaceAll("-", "")}`;
}
