import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // The content policy allows no data: URLs.
  build: { assetsInlineLimit: 0, license: { fileName: "licenses.md" } },
  // `pnpm --filter @tenure/console exec vite` works on the console against a running `tenure serve`.
  server: { proxy: { "/api": "http://127.0.0.1:7311" } },
});
