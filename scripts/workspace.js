// Behind the root's npm scripts. It runs in a fresh clone, so it imports only Node.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, join } from "node:path";

const root = join(import.meta.dirname, "..");
const { packageManager } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const tools = join(root, ".tools", packageManager);
const toolBin = join(tools, "node_modules", ".bin");

// npm passes its own flags (--global, --omit, --dry-run) down to scripts; they are not meant for us.
const npmFlag = /^npm_config_(global|prefix|location|omit|include|dry_run|production|only|force|json)/i;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !npmFlag.test(name))),
  PATH: [toolBin, join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter),
  TURBO_TELEMETRY_DISABLED: "1",
};

function exitUnlessOk({ status, signal, error }) {
  if (error) console.error(error.message);
  if (status !== 0) process.exit(status ?? 128 + (constants.signals[signal] ?? 0));
}

/** Shows a set-up step's output only when it fails: stdout belongs to the command that follows. */
function quietly(command, ...args) {
  const result = spawnSync(command, args, { cwd: root, env, encoding: "utf8" });
  if (result.status !== 0) console.error(result.stdout, result.stderr);
  exitUnlessOk(result);
}

function visibly(command, args, options = { cwd: root, env }) {
  exitUnlessOk(spawnSync(command, args, { ...options, stdio: "inherit" }));
}

function installPnpm() {
  if (existsSync(join(toolBin, "pnpm"))) return;
  console.error("Installing and building Tenure. This happens once.");
  quietly("npm", "install", "--prefix", tools, "--no-audit", "--no-fund", packageManager);
}

function install() {
  installPnpm();
  quietly("pnpm", "install", "--frozen-lockfile", "--prod=false");
}

function build() {
  install();
  quietly("turbo", "run", "build");
}

const actions = {
  start(args) {
    build();
    const program = args.length > 0 ? ["bin/tenure.js", ...args] : ["docs/examples/first-run/start.js"];
    // The child gets Ctrl-C too, and must be waited for while it releases what it holds.
    process.on("SIGINT", () => {});
    visibly(process.execPath, [join(root, program[0]), ...program.slice(1)], { cwd: process.env.INIT_CWD });
  },
  test(args) {
    build();
    visibly("vitest", ["run", ...args]);
  },
  bench(args) {
    build();
    visibly("test/node_modules/.bin/tsx", ["test/bench/main.ts", ...args]);
  },
  simulate(args) {
    install();
    visibly("test/node_modules/.bin/tsx", ["test/sim/main.ts", ...args]);
  },
  prepare() {
    // `pnpm install` runs `prepare` too, which would come back here for ever.
    if (!process.env.npm_config_user_agent?.startsWith("pnpm")) build();
  },
  pnpm(args) {
    installPnpm();
    visibly("pnpm", args);
  },
};

const [action, ...args] = process.argv.slice(2);
actions[action](args);
