import { Command } from "commander";
import { addAuditCommands } from "./commands/audit/index.ts";
import { addClaimCommands } from "./commands/claims/index.ts";
import { addEvalCommands } from "./commands/evals/index.ts";
import { addFleetCommands } from "./commands/fleet/index.ts";
import { addMachineCommands } from "./commands/machine/index.ts";
import { addServeCommands } from "./commands/serve/index.ts";
import { addTaskCommands } from "./commands/tasks/index.ts";

/** Set by the build, from the root's package.json. */
declare const MANIFEST: { readonly description: string; readonly version: string };

/** In the order of the help page. Each declares its flags, and loads its handlers only when they run. */
const AREAS: readonly ((program: Command) => void)[] = [
  // One to a line.
  addEvalCommands,
  addClaimCommands,
  addMachineCommands,
  addTaskCommands,
  addAuditCommands,
  addFleetCommands,
  addServeCommands,
];

function addStoreOption(command: Command): void {
  command.option("--store <where>", "a SQLite file or an esdb:// URL (default: TENURE_STORE)");
  command.commands.forEach(addStoreOption);
}

export function createProgram(): Command {
  const program = new Command("tenure")
    .description(MANIFEST.description)
    .version(MANIFEST.version)
    .enablePositionalOptions()
    .showHelpAfterError("Add --help to see what it takes.")
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, "tenure:")) })
    .exitOverride();
  for (const addCommands of AREAS) addCommands(program);
  addStoreOption(program);
  return program;
}
