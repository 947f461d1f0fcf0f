import { type Command, InvalidArgumentError } from "commander";
import { count, list, withJson } from "../../shell/flags.ts";
import { lazily } from "../../shell/handler.ts";

const DEFAULT_PORT = 7311;
const HIGHEST_PORT = 65_535;

function port(text: string): number {
  if (count(text) > HIGHEST_PORT) throw new InvalidArgumentError(`Give a port up to ${HIGHEST_PORT}.`);
  return count(text);
}

export function addServeCommands(program: Command): void {
  program.commandsGroup("The console and the API:");

  program
    .command("serve")
    .description("serve the console, a read-only API and metrics")
    .option("--port <n>", "0 takes any free one", port, DEFAULT_PORT)
    .option("--host <address>", "the address to bind; any but loopback needs a token", "127.0.0.1")
    .option("--token-file <path>", "demand the token in this file (default: TENURE_TOKEN)")
    .option("--allow-host <name>", "another name that clients may use for it, such as a proxy's; repeatable", list)
    .option("--only <projections>", "run only these projections; `tenure projections` lists them", list)
    .option("--projection <file>", "also host the projection that this module exports; repeatable", list)
    .action(lazily(() => import("./serve.ts"), "serve"));

  const projections = withJson(program.command("projections"))
    .description("list the projections and how far their snapshots reach, or rebuild them")
    .action(lazily(() => import("./projections.ts"), "listProjections"));
  projections
    .command("rebuild")
    .description("throw away the snapshots, and fold the log again")
    .argument("[names...]", "by default, all")
    .action(lazily(() => import("./projections.ts"), "rebuildProjections"));
}
