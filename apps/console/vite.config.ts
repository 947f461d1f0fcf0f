import { readFileSync } from "node:fs";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** Vite gathers the licences of code only. */
const fontLicence: Plugin = {
  name: "font-licence",
  generateBundle() {
    const source = readFileSync(new URL("node_modules/@fontsource-variable/inter/LICENSE", import.meta.url));
    this.emitFile({ type: "asset", fileName: "font-license.txt", source });
  },
};

export default defineConfig({
  plugins: [react(), fontLicence],
  // The content policy allows no data: URLs.
  build: { assetsInlineLimit: 0, license: { fileName: "licenses.md" } },
  // `pnpm --filter @tenure/console exec vite` works on the console against a running `tenure serve`.
  server: { proxy: { "^/(api/|session)": "http://127.0.0.1:7311" } },
});
