import { type Command, Option } from "commander";
import { asQuery, duration, withJson } from "../../shell/flags.ts";
import { lazily } from "../../shell/handler.ts";

const SINCE = "the period's start: a log position, an ISO time or an age";

const files = (path: string, earlier: readonly string[] = []): string[] => [...earlier, path];

export function addAuditCommands(program: Command): void {
  program.commandsGroup("What happened:");

  asQuery(program.command("stranded"))
    .description("list the claims that hold units for nothing, with the cause and the remedy")
    .option("--idle <duration>", "count a claim whose units have been idle this long (default: 10m)", duration)
    .action(lazily(() => import("./stranded.ts"), "showStranded"));

  asQuery(program.command("why"))
    .description("explain a claim, task or island, or account for every hour of some units")
    .argument("[id]", "without one, or with --units, it accounts for units")
    .option("--units <names>", "such as 4-7 or 0,2 (default: all)")
    .option("--since <moment>", `${SINCE} (default: a day before the latest event)`)
    .action(lazily(() => import("./why.ts"), "showWhy"));

  asQuery(program.command("usage"))
    .description("show GPU-hours by user, task and island")
    .option("--since <moment>", `${SINCE} (default: 30 days before the latest event)`)
    .addOption(new Option("--by <grouping>", "show only this table, in full").choices(["user", "task", "island"]))
    .addOption(new Option("--csv", "print CSV, by task unless --by is given").conflicts("json"))
    .action(lazily(() => import("./usage.ts"), "showUsage"));

  const audit = program.command("audit").description("check, sign, export and restore the log");
  withJson(audit.command("verify"))
    .description("check every event of the store, or of an export with no store")
    .argument("[file]", "an export")
    .option("--checkpoint <file>", "also check that nothing it signed has been dropped; repeatable", files)
    .option("--signer <key>", "the public key that must have signed the export and the checkpoints")
    .action(lazily(() => import("./verify.ts"), "verify"));
  audit
    .command("checkpoint")
    .description("sign how far each stream goes, to keep away from the store")
    .option("-o, --out <file>", "write to a file")
    .action(lazily(() => import("./trail.ts"), "checkpoint"));
  audit
    .command("export")
    .description("write the whole log, or one run with its claims and keys, as JSON Lines")
    .argument("[run]")
    .option("-o, --out <file>", "write to a file")
    .action(lazily(() => import("./trail.ts"), "exportTrail"));
  withJson(audit.command("import"))
    .description("restore the export of a whole log into an empty store, or finish doing so")
    .argument("<file>")
    .action(lazily(() => import("./trail.ts"), "importTrail"));
}
