import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Id, TenureError } from "@tenure/contracts";
import { localHostId, localMachine } from "@tenure/host";
import { type EventStore, hashOf, identityOf, Log, orThrow } from "@tenure/log";
import { openSnapshotCache, openSqliteStore } from "@tenure/store-sqlite";
import { LogClaimPipeline, Reaper } from "../claims/index.ts";
import { type Context, fleetProjection, systemClock, within } from "../core/index.ts";
import type { StepContext } from "../steps/index.ts";
import { gpuAccessFrom } from "./gpu-access.ts";
import { type Environment, homeFolder, loadSecret } from "./home.ts";
import { loadSettings } from "./settings.ts";

/** How long a closing process goes on giving back claims. After that they are the reaper's. */
const CLOSING_PATIENCE_MS = 3000;

/** The drivers of one process, on one store. */
export interface Drivers extends StepContext {
  readonly reaper: Reaper;
  close(): Promise<void>;
}

export interface Runtime extends Drivers {
  readonly home: string;
  readonly env: Environment;
}

export async function assembleDrivers(effects: Omit<Context, "fleet">): Promise<Drivers> {
  const context: Context = { ...effects, fleet: await effects.log.view(fleetProjection) };
  const reaper = new Reaper(context);
  const claims = new LogClaimPipeline(context, reaper);
  async function close(): Promise<void> {
    await within(context.clock, CLOSING_PATIENCE_MS, claims.settled());
    context.fleet.save();
    await context.log.close();
  }
  return { ...context, reaper, claims, close };
}

export interface OpenOptions {
  /** A SQLite file or an esdb:// URL. By default `TENURE_STORE`, the settings, or a file in the home folder. */
  readonly store?: string | undefined;
  readonly env?: Environment | undefined;
}

const isUrl = (location: string): boolean => /^[a-z][\w+.-]*:\/\//i.test(location);

async function openStore(location: string): Promise<EventStore> {
  if (!isUrl(location)) return orThrow(openSqliteStore(location));
  return (await import("@tenure/store-esdb")).openEsdbStore(location);
}

function hostIdFrom({ TENURE_HOST }: Environment): string {
  if (!TENURE_HOST || Id.is(TENURE_HOST)) return TENURE_HOST || localHostId();
  throw new TenureError("input", `TENURE_HOST cannot name a host. Use ${Id.name}.`);
}

/** Opens a store as this user on this machine. First use makes the key, and founds a SQLite store. */
export async function openRuntime({ store: given, env = process.env }: OpenOptions = {}): Promise<Runtime> {
  const home = homeFolder(env);
  const identity = identityOf(loadSecret(home));
  const settings = loadSettings(home, env);
  const gpus = gpuAccessFrom(env, settings);
  const location = given || env.TENURE_STORE || settings.store || join(home, "log.db");
  const machine = localMachine(hostIdFrom(env));
  const effects = { clock: systemClock, newId: randomUUID };
  const store = await openStore(location);
  const cache = openSnapshotCache(join(home, "snapshots", `${hashOf(store.location).slice(0, 16)}.db`));
  try {
    const log = await Log.open({ ...effects, store, cache, identity, name: machine.self.user });
    if (!isUrl(location)) await log.found({ open: true });
    return { ...(await assembleDrivers({ ...effects, log, machine, gpus })), home, env };
  } catch (error) {
    cache.close();
    await store.close();
    throw error;
  }
}
