import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Id, TenureError } from "@tenure/contracts";
import { localHostId, localMachine } from "@tenure/host";
import { type EventStore, hashOf, identityOf, Log, orThrow } from "@tenure/log";
import { openSnapshotCache, openSqliteStore } from "@tenure/store-sqlite";
import { LogClaimPipeline, Reaper } from "../claims/index.ts";
import { type Context, fleetProjection, systemClock, within } from "../core/index.ts";
import { DEFAULT_TIMING, type Timing } from "../fleet/listener.ts";
import { Pulses } from "../fleet/pulses.ts";
import type { StepContext } from "../steps/index.ts";
import { gpuAccessFrom } from "./gpu-access.ts";
import { type Environment, homeFolder, loadSecret } from "./home.ts";
import { refuseHalfImported } from "./importing.ts";
import { checkPin, isUrl, pinFor } from "./pin.ts";
import { loadSettings, positiveMs } from "./settings.ts";
import { timingFrom } from "./timing.ts";

/** How long a closing process goes on giving back claims. After that they are the reaper's. */
const CLOSING_PATIENCE_MS = 3000;

/** The drivers of one process, on one store. */
export interface Drivers extends StepContext {
  readonly reaper: Reaper;
  readonly pulses: Pulses;
  close(): Promise<void>;
}

export interface Runtime extends Drivers {
  readonly home: string;
  readonly env: Environment;
  /** The store as it was named. A URL may hold a password: `log.store.location` is the one to print. */
  readonly location: string;
  /** Whether the store's founding key was checked against one that was known before. */
  readonly isPinned: boolean;
}

export async function assembleDrivers(
  effects: Omit<Context, "fleet">,
  timing: Timing = DEFAULT_TIMING,
): Promise<Drivers> {
  const context: Context = { ...effects, fleet: await effects.log.view(fleetProjection) };
  const pulses = new Pulses(context, timing);
  const reaper = new Reaper(context, pulses);
  const claims = new LogClaimPipeline(context, reaper, pulses);
  async function close(): Promise<void> {
    await within(context.clock, CLOSING_PATIENCE_MS, claims.settled());
    context.fleet.save();
    await context.log.close();
  }
  return { ...context, reaper, claims, pulses, close };
}

export interface OpenOptions {
  /** A SQLite file or an esdb:// URL. By default `TENURE_STORE`, the settings, or a file in the home folder. */
  readonly store?: string | undefined;
  /** Refuses a store that another key founded. By default, the key that `tenure join` pinned. */
  readonly foundingKey?: string | undefined;
  readonly env?: Environment | undefined;
}

export function storeLocation({ store, env = process.env }: OpenOptions): string {
  const home = homeFolder(env);
  return store || env.TENURE_STORE || loadSettings(home, env).store || join(home, "log.db");
}

export async function openStore(location: string, env: Environment = process.env): Promise<EventStore> {
  if (!isUrl(location)) return orThrow(openSqliteStore(location));
  const timeoutMs = env.TENURE_STORE_TIMEOUT ? positiveMs("TENURE_STORE_TIMEOUT", env.TENURE_STORE_TIMEOUT) : undefined;
  return (await import("@tenure/store-esdb")).openEsdbStore(location, { timeoutMs });
}

function hostIdFrom({ TENURE_HOST }: Environment): string {
  if (!TENURE_HOST || Id.is(TENURE_HOST)) return TENURE_HOST || localHostId();
  throw new TenureError("input", `TENURE_HOST cannot name a host. Use ${Id.name}.`);
}

/** Opens a store as this user on this machine. First use makes the key, and founds a SQLite store. */
export async function openRuntime({
  store: given,
  foundingKey,
  env = process.env,
}: OpenOptions = {}): Promise<Runtime> {
  const home = homeFolder(env);
  const identity = identityOf(loadSecret(home));
  const settings = loadSettings(home, env);
  const gpus = gpuAccessFrom(env, settings);
  const location = storeLocation({ store: given, env });
  const pinned = foundingKey ?? pinFor(settings, location);
  const timing = timingFrom(env, settings);
  const machine = localMachine(hostIdFrom(env));
  const effects = { clock: systemClock, newId: randomUUID };
  refuseHalfImported(location);
  const store = await openStore(location, env);
  const cache = openSnapshotCache(join(home, "snapshots", `${hashOf(store.location).slice(0, 16)}.db`));
  try {
    const log = await Log.open({ ...effects, store, cache, identity, name: machine.self.user });
    checkPin(log, pinned);
    if (!isUrl(location)) await log.found({ open: true });
    const drivers = await assembleDrivers({ ...effects, log, machine, gpus }, timing);
    return { ...drivers, home, env, location, isPinned: pinned !== undefined };
  } catch (error) {
    cache.close();
    await store.close();
    throw error;
  }
}
