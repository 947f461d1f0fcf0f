// Bundles the command into the root's `dist`, which is all that an installed Tenure needs.
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;
const dist = join(here, "../../dist");
const { description, version } = JSON.parse(readFileSync(join(here, "../../package.json"), "utf8"));

rmSync(dist, { recursive: true, force: true });

await build({
  absWorkingDir: here,
  entryPoints: { cli: "src/main.ts", sdk: "@tenure/runtime/sdk" },
  outdir: dist,
  bundle: true,
  // Each command loads only the chunks that it uses.
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  format: "esm",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  banner: {
    js: 'import{createRequire as __makeRequire}from"node:module";const require=__makeRequire(import.meta.url);',
  },
  define: { MANIFEST: JSON.stringify({ description, version }) },
  logLevel: "warning",
});

// SQLite's loader, which is in a chunk, looks for its addon one folder up.
cpSync(join(here, "node_modules/@photostructure/sqlite/prebuilds"), join(dist, "prebuilds"), { recursive: true });

// Turbo builds these first. A quick build of the command alone goes without them.
const types = join(here, "node_modules/@tenure/runtime/dist/types");
if (existsSync(types)) cpSync(types, join(dist, "types"), { recursive: true });

// Turbo builds the console first. Without it, the server offers only its API.
const builtConsole = join(here, "../console/dist");
if (existsSync(builtConsole)) cpSync(builtConsole, join(dist, "console"), { recursive: true });
