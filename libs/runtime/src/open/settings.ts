import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseDuration, TenureError } from "@tenure/contracts";
import * as E from "fp-ts/lib/Either.js";
import * as J from "fp-ts/lib/Json.js";
import * as t from "io-ts";
import type { Environment } from "./home.ts";

export const Settings = t.partial({
  /** A SQLite file or an esdb:// URL. */
  store: t.string,
  /** The key that must have founded that store. */
  foundingKey: t.string,
  /** What jobs get in CUDA_VISIBLE_DEVICES: `index` or `uuid`. */
  gpuIds: t.string,
  /** Durations, such as `10s`. */
  gpuTimeout: t.string,
  gpuPoll: t.string,
  pulse: t.string,
  patience: t.string,
});
export type Settings = t.TypeOf<typeof Settings>;

export function positiveMs(setting: string, text: string): number {
  const parsed = parseDuration(text);
  if (E.isRight(parsed) && parsed.right > 0) return parsed.right;
  throw new TenureError("input", `${setting}: ${E.isLeft(parsed) ? parsed.left : "It must be longer than 0."}`);
}

const FILE = "settings.json";

/** Holds the settings for every user of this machine. */
export const systemFolder = (env: Environment): string => env.TENURE_SYSTEM_DIR || "/etc/tenure";

export function settingsIn(folder: string): Settings {
  const path = join(folder, FILE);
  if (!existsSync(path)) return {};
  const parsed = J.parse(new TextDecoder().decode(readFileSync(path)));
  if (parsed._tag === "Right" && Settings.is(parsed.right)) return parsed.right;
  throw new TenureError(
    "input",
    `${path} is not valid. It must be a JSON object such as { "store": "/srv/tenure/log.db" }.`,
  );
}

/** A user's own settings win over the machine's. */
export const loadSettings = (home: string, env: Environment): Settings => ({
  ...settingsIn(systemFolder(env)),
  ...settingsIn(home),
});

export function saveSettings(folder: string, changes: Settings, mode: number): void {
  const path = join(folder, FILE);
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${path}.new`, `${JSON.stringify({ ...settingsIn(folder), ...changes }, null, 2)}\n`, {
    mode,
    flush: true,
  });
  chmodSync(`${path}.new`, mode);
  renameSync(`${path}.new`, path);
}
