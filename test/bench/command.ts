import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { scratchFolder } from "./figures.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const COMMAND = join(ROOT, "bin/tenure.js");

export const execute = promisify(execFile);

/** The built command, on a new store of its own. */
export function newHome() {
  const folder = scratchFolder();
  const inherited = Object.entries(process.env).filter(([name]) => !/^TENURE_|_PROXY$/i.test(name));
  const env = { ...Object.fromEntries(inherited), TENURE_HOME: join(folder, "home"), TENURE_SYSTEM_DIR: folder };
  const tenure = async (...args: string[]): Promise<string> =>
    (await execute(process.execPath, [COMMAND, ...args], { cwd: folder, env, maxBuffer: 2 ** 28 })).stdout;
  return { folder, env, tenure };
}

export type Home = ReturnType<typeof newHome>;
