import { readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, TenureError } from "@tenure/contracts";
import { aborted } from "@tenure/host";
import { isStoreLost } from "@tenure/log";
import { type OwnFold, PROJECTION_NAMES, rebuildProjection, watchFleet } from "@tenure/queries";
import type { OpenOptions, Reader } from "@tenure/sdk/open";
import { startServer, withOwnFolds } from "@tenure/server";
import type { Handler } from "../../shell/handler.ts";
import { catchInterrupts } from "../../shell/interrupts.ts";
import { print, say } from "../../shell/output.ts";
import { withReader } from "../../shell/session.ts";
import { chosenProjections } from "./projections.ts";

/** Set by the build, from the root's package.json. */
declare const MANIFEST: { readonly version: string };

/** This module is built into a chunk, one folder down from these. */
const CONSOLE_FOLDER = join(import.meta.dirname, "../console");
const FOLD_THREAD = join(import.meta.dirname, "../fold-thread.js");

interface ServeFlags {
  readonly port: number;
  readonly host: string;
  readonly tokenFile?: string;
  readonly allowHost?: string[];
  readonly only?: string[];
  readonly projection?: string[];
}

/** No flag takes the token itself, because every user of the machine can read a command line. */
function tokenOf({ tokenFile }: ServeFlags): string | undefined {
  if (tokenFile === undefined) return process.env.TENURE_TOKEN?.trim() || undefined;
  try {
    return readFileSync(tokenFile, "utf8").trim();
  } catch (error) {
    throw new TenureError("input", `Cannot read the token: ${messageOf(error)}.`);
  }
}

/** Resolves when `signal` aborts, or with the reason if the store is lost first. */
const untilLost = (reader: Reader, signal: AbortSignal): Promise<string | undefined> =>
  watchFleet<string>(reader, signal, () => undefined).catch((error) =>
    isStoreLost(error) ? error.message : aborted(signal).then(() => undefined),
  );

async function serveWith(flags: ServeFlags & OpenOptions, folds: readonly OwnFold[]): Promise<number | undefined> {
  const { host, allowHost: allowedHosts = [] } = flags;
  const options = { host, allowedHosts, token: tokenOf(flags), projections: chosenProjections(flags.only) };
  const interrupts = catchInterrupts();
  let { port } = flags;
  // What was read from a store that has since been restored is void, so the server starts again on the same port.
  do {
    const wasRepaired = await withReader(flags, async (reader) => {
      const server = await startServer(reader, {
        ...options,
        port,
        folds,
        consoleFolder: CONSOLE_FOLDER,
        version: MANIFEST.version,
        say,
      });
      port ||= Number(new URL(server.url).port);
      say(`Serving ${reader.log.store.location}, read-only. Ctrl-C stops it.`);
      await print(server.url);
      const loss = await untilLost(reader, AbortSignal.any([interrupts.signal, server.repaired]));
      if (loss) say(loss);
      await server.close();
      return server.repaired.aborted;
    });
    if (!wasRepaired) continue;
    say("An altered record verifies again, so the projections are rebuilt.");
    await withReader(flags, async (reader) => {
      for (const name of PROJECTION_NAMES) await rebuildProjection(reader, name);
    });
  } while (!interrupts.signal.aborted);
  return interrupts.exitCode();
}

export const serve: Handler<ServeFlags> = (_args, flags) =>
  withOwnFolds(flags.projection ?? [], FOLD_THREAD, (folds) => serveWith(flags, folds));
