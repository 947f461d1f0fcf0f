// Bundles the command into the root's `dist`, which is all that an installed Tenure needs.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "rolldown";

const here = import.meta.dirname;
const dist = join(here, "../../dist");
const { description, version } = JSON.parse(readFileSync(join(here, "../../package.json"), "utf8"));

/** The ES builds of these two shed their unused parts, which are most of them. */
const leanFunctionalLibraries = {
  name: "lean-functional-libraries",
  resolveId: {
    filter: { id: /^(fp-ts\/lib\/.*|io-ts)$/ },
    handler(id, importer) {
      return this.resolve(id === "io-ts" ? "io-ts/es6/index.js" : id.replace("/lib/", "/es6/"), importer);
    },
  },
};

/** To `import` a built-in module is to load all that it offers, such as Web Crypto. This takes only what is used. */
const lazyBuiltIns = {
  name: "lazy-built-ins",
  resolveId: (id, _, { kind }) => (isBuiltin(id) && kind === "import-statement" ? `\0built-in:${id}` : undefined),
  load(id) {
    const [, name] = id.split("\0built-in:");
    if (!name) return undefined;
    const exported = Object.keys(process.getBuiltinModule(name));
    return [
      `const take = (key) => process.getBuiltinModule("${name}")[key];`,
      `export default /* @__PURE__ */ process.getBuiltinModule("${name}");`,
      ...exported.map((key) => `export const ${key} = /* @__PURE__ */ take("${key}");`),
    ].join("\n");
  },
};

rmSync(dist, { recursive: true, force: true });

const { output } = await build({
  cwd: here,
  input: { cli: "src/main.ts", sdk: "@tenure/sdk/api", "fold-thread": "@tenure/server/fold-thread" },
  platform: "node",
  plugins: [leanFunctionalLibraries, lazyBuiltIns],
  transform: { target: "node20", define: { MANIFEST: JSON.stringify({ description, version }) } },
  output: {
    dir: dist,
    // Each command loads only the chunks that it uses. Every file costs time, so what they all use is one.
    chunkFileNames: "chunks/[name]-[hash].js",
    codeSplitting: {
      groups: [
        { name: "core", test: /(sdk\/src\/open\/runtime|cli\/src\/shell\/(session|table))\.ts$/ },
        { name: "program", test: /cli\/src\/program\.ts$/ },
        { name: "fleet", test: /queries\/src\/fleet\/status\.ts$/ },
      ],
    },
    // Both make the code quicker to load. Names of functions stay, for stack traces.
    minify: { mangle: { toplevel: false, keepNames: true } },
    charset: "ascii",
  },
});

// The licences of the bundled libraries ask to travel with their code.
const libraries = new Set(
  output
    .flatMap(({ moduleIds = [] }) => moduleIds)
    .flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const notices = [...libraries].map((folder) => {
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^(licen[sc]e|notice)/i.test(file));
  return [`# ${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
});
writeFileSync(join(dist, "NOTICES.txt"), notices.sort().join("\n\n"));

// SQLite's loader, which is in a chunk, looks for its addon one folder up.
cpSync(join(here, "node_modules/@photostructure/sqlite/prebuilds"), join(dist, "prebuilds"), { recursive: true });

// The built-in benchmarks are data, which a chunk reads from one folder up.
cpSync(join(here, "node_modules/@tenure/formats/src/benchmarks"), join(dist, "benchmarks"), {
  recursive: true,
  filter: (path) => !path.endsWith(".ts"),
});

// Turbo builds these first. A quick build of the command alone goes without them.
const types = join(here, "node_modules/@tenure/sdk/dist/types");
if (existsSync(types)) cpSync(types, join(dist, "types"), { recursive: true });

// Turbo builds the console first. Without it, the server offers only its API.
const builtConsole = join(here, "../console/dist");
if (existsSync(builtConsole)) cpSync(builtConsole, join(dist, "console"), { recursive: true });
