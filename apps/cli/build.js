// Bundles the command into the root's `dist`, which is all that an installed Tenure needs.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;
const dist = join(here, "../../dist");
const { description, version } = JSON.parse(readFileSync(join(here, "../../package.json"), "utf8"));

/** The ES builds of these two shed their unused parts, which are most of them. */
const leanFunctionalLibraries = {
  name: "lean-functional-libraries",
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^(fp-ts\/lib\/.*|io-ts)$/ }, ({ path, kind, resolveDir }) =>
      resolve(path === "io-ts" ? "io-ts/es6/index.js" : path.replace("/lib/", "/es6/"), { kind, resolveDir }),
    );
  },
};

/** To `import` a built-in module is to load all that it offers, such as Web Crypto. `require` leaves that until it is used. */
const lazyBuiltIns = {
  name: "lazy-built-ins",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/, namespace: "file" }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "built-in", sideEffects: false } : undefined,
    );
    onLoad({ filter: /./, namespace: "built-in" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};

rmSync(dist, { recursive: true, force: true });

const { metafile } = await build({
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
  plugins: [leanFunctionalLibraries, lazyBuiltIns],
  define: { MANIFEST: JSON.stringify({ description, version }) },
  metafile: true,
  logLevel: "warning",
});

// The licences of the bundled libraries ask to travel with their code.
const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const notices = [...libraries].map((folder) => {
  const read = (name) => readFileSync(join(here, folder, name), "utf8");
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = readdirSync(join(here, folder)).filter((file) => /^(licen[sc]e|notice)/i.test(file));
  return [`# ${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
});
writeFileSync(join(dist, "NOTICES.txt"), notices.sort().join("\n\n"));

// SQLite's loader, which is in a chunk, looks for its addon one folder up.
cpSync(join(here, "node_modules/@photostructure/sqlite/prebuilds"), join(dist, "prebuilds"), { recursive: true });

// Turbo builds these first. A quick build of the command alone goes without them.
const types = join(here, "node_modules/@tenure/runtime/dist/types");
if (existsSync(types)) cpSync(types, join(dist, "types"), { recursive: true });

// Turbo builds the console first. Without it, the server offers only its API.
const builtConsole = join(here, "../console/dist");
if (existsSync(builtConsole)) cpSync(builtConsole, join(dist, "console"), { recursive: true });
